import { connectHost } from '../support/mcp-host.ts';
import { showDepot } from './demo-tabs.ts';
import { expect, newestState, test } from './fixtures.ts';

const pose = (x) => ({ frame: 'world', p_m: [x, 0, 0], q: [0, 0, 0, 1] });

test('an assistant on the demo’s snippet is live in the window, waits on the inbox, and can be stopped', async ({
  studio,
  later,
}) => {
  const { app, page } = await studio({ launch: { demo: 'streaming' } });
  await showDepot(page);
  await expect(page.getByText('You control robot_01')).toBeVisible();
  await page.getByRole('button', { name: /^Connect an assistant/ }).click();
  await page.getByRole('button', { name: 'Release robot_01' }).click();
  await page.getByRole('button', { name: 'Copy', exact: true }).click();
  await expect(page.getByRole('button', { name: 'Copied' })).toBeVisible();
  await page.keyboard.press('Escape');
  const snippet = JSON.parse(await app.evaluate(({ clipboard }) => clipboard.readText()));
  const host = await connectHost('new', snippet.mcpServers['awp-studio']);
  later(() => host.client.close());

  // The studio observes only once the world has closed the session that held the robot.
  await expect(page.getByText(/^Observing: this world/)).toBeVisible();
  await host.call('open_session', { embodiments: ['robot_01'], channels: ['proprio'] });
  const rush = host.begin('act', {
    type: 'rush_to',
    params: { pose: pose(0.5), speed_mps: 1.5 },
    reason: 'The aisle <b>is</b> clear.',
  });
  await expect.poll(() => rush.progress.join()).toContain('waiting for a person');
  await page.getByRole('button', { name: /^Approvals \(\d\)/ }).click();
  await page.getByRole('list', { name: 'Waiting' }).getByText('on robot_01').click();
  const request = page.getByRole('region', { name: 'Request', exact: true });
  await expect(request).toContainText('test-host (MCP)');
  await expect(request.getByRole('region', { name: 'The agent’s own claim' })).toContainText(
    'The aisle <b>is</b> clear.',
  );
  await request.getByRole('button', { name: /^Approve/ }).click();
  expect(await rush.result).toMatchObject({ state: 'completed' });

  await host.call('observe');
  const crawl = host.begin('act', { type: 'drive_to', params: { pose: pose(6), max_speed_mps: 0.1 } });
  await page.getByRole('radio', { name: 'Inspect' }).click();
  await page.getByRole('button', { name: /^Tap: / }).click();
  await page.getByLabel('Agent on this tap').selectOption({ label: 'test-host (MCP) (robot_01)' });
  await expect(newestState(page)).toContainText(/drive_to.*executing/);
  await page.getByRole('button', { name: 'Stop this agent' }).first().click();
  expect(await crawl.result).toMatchObject({ state: 'cancelled' });
});
