import { startCuttableProxy } from '../support/cuttable-proxy.ts';
import { dial, expect, newestState, openAsAgent, test } from './fixtures.ts';

const MOVE = {
  type: 'move',
  params_schema: {
    type: 'object',
    properties: { gains: { type: 'array', items: { type: 'number' }, minItems: 4, maxItems: 4 } },
  },
  duration: 'extended',
  preemption: ['replace', 'queue'],
};

test('the console acts once, warns of a queue, and claims no cancel that it could not deliver', async ({
  studio,
  scriptedWorld,
  later,
}) => {
  const safe_state = { behavior: 'hold', watchdog_ms: 2000 };
  const world = await scriptedWorld({
    paramsSchemas: { move: {} },
    manifest: { action_schemas: [MOVE], safety_policy: { envelopes: [], safe_state, max_basis_age_ms: 500 } },
    ready: { reconnect_window_ms: 60_000 },
  });
  const proxy = await startCuttableProxy(world.url);
  later(() => proxy.stop());
  const { page } = await studio();
  await dial(page, proxy.url);
  await openAsAgent(page);

  await test.step('an untouched vector shows no bare number', () =>
    expect.soft(page.locator('.vector .input')).toHaveText(['[0]', '[1]', '[2]', '[3]']));

  await test.step('a queued action outlasts its basis', async () => {
    await page.getByLabel('Preemption').selectOption('queue');
    await expect.soft(page.getByText(/queues if the machine is busy.*past 500 ms/)).toBeVisible();
    await page.getByLabel('Preemption').selectOption('replace');
  });

  await test.step('a double click and a held Enter each send once', async () => {
    await page.getByRole('button', { name: 'Send move' }).dblclick();
    for (let repeats = 0; repeats < 3; repeats++) await page.keyboard.down('Enter');
    await page.keyboard.up('Enter');
    await expect(page.locator('.action-summary').nth(1)).toContainText('accepted');
    await expect(newestState(page)).toContainText('accepted');
    expect.soft(world.submitted).toHaveLength(2);
  });

  await test.step('the lease lapses while the link is down', async () => {
    proxy.down();
    await expect(page.getByText('The connection was lost.')).toBeVisible();
    await page.evaluate(() => {
      for (const endMs = performance.now() + 1500; performance.now() < endMs;);
    });
    const banner = page.locator('.banner', { hasText: 'This window stopped responding' });
    await expect(banner).toContainText('The cancel could not be delivered');
    await page.getByRole('button', { name: 'Stop trying' }).click();
    await expect(banner).toContainText('what became of move is unknown');
  });
});
