import { runThinkingAgent } from '../support/thinking-agent.ts';
import { expect, panel, showPanel, test } from './fixtures.ts';
import { expectAccessible } from './accessibility.ts';
import { startTap } from './walks/walk.ts';

test('the Python SDK’s spans tell the story of a tapped agent’s action, and its conversation at the cursor', async ({
  studio,
  sim,
}) => {
  const [world, { page }] = await Promise.all([sim(), studio()]);
  await startTap(page, world);
  const valueOf = (label) => page.getByLabel(label).inputValue();
  const [name, otlpUrl] = (await valueOf('For the agent’s environment')).split('=');
  expect(name).toBe('OTEL_EXPORTER_OTLP_ENDPOINT');
  expect((await runThinkingAgent(await valueOf('The tap’s address'), otlpUrl)).code).toBe(0);

  await page.getByRole('button', { name: /^move_to_pose, rejected/ }).click();
  const story = await showPanel(page, 'Story');
  const thought = story.getByRole('region', { name: 'Thought' });
  await expect(thought).toContainText(/acme-1inferred.*The shelf is far.*200 tokens in and 20 out/);
  await expect(thought).not.toContainText('The cup');
  await expect(story.getByRole('region', { name: 'Happened' })).toContainText('rejected');
  await expectAccessible(page, '.story');

  await page
    .getByRole('button', { name: /^Model call: acme-1/ })
    .and(page.locator('[style]'))
    .evaluateAll((marks) => marks.toSorted((a, b) => a.offsetLeft - b.offsetLeft)[0].click());
  const conversation = panel(page, 'Reasoning').getByRole('region', { name: 'Conversation' });
  await expect(conversation).toContainText(/100 → 20 tokens.*Step 1. My key is \[redacted.*The cup is near/);
  await expect(conversation.locator('img')).toHaveJSProperty('naturalWidth', 64);
});
