import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runStudio, scratchFolder } from '../support/processes.ts';
import { connectPeer } from '../support/wire-peer.ts';
import { dial, expect, openAsAgent, showPanel, test } from './fixtures.ts';
import { startTap } from './walks/walk.ts';

const testQuitting = test.extend({ sharesApp: false });

const moveTo = (p_m) => ({ type: 'move_to_pose', params: { pose: { frame: 'base', p_m, q: [0, 0, 0, 1] } } });

function scriptOf(steps) {
  const path = join(scratchFolder(), 'script.json');
  writeFileSync(path, JSON.stringify({ embodiment: 'arm_01', steps }));
  return path;
}

testQuitting(
  'an agent on a tap is held, released, refused and stopped, and quitting asks',
  async ({ studio, sim }) => {
    const [world, { app, page }] = await Promise.all([sim('--mode', 'lockstep'), studio()]);
    await page.getByRole('tab', { name: 'Debug your agent' }).click();
    await page.getByLabel('World to tap').fill(world.url);
    await page.getByLabel('Listen on port').fill('0');
    await page.getByRole('button', { name: 'Start a tap' }).dblclick({ delay: 100 });
    await page.getByLabel('Start each agent with a breakpoint').click();
    await page.getByRole('button', { name: 'Copy' }).first().click();
    await expect(page.getByRole('button', { name: 'Copied' })).toBeVisible();
    const agent = await connectPeer(await app.evaluate(({ clipboard }) => clipboard.readText()));
    await agent.call('session.open', {
      mode: 'lockstep',
      embodiment: 'arm_01',
      subscribe: [{ channel: 'proprio' }],
    });
    const submit = (action_id) => agent.call('action.submit', { action_id, ...moveTo([0.3, 0, 0.4]) });
    await expect(page.getByTestId('control-status').getByText(/controls arm_01$/)).toBeVisible();

    const isKeptAwake = () =>
      app.evaluate(({ powerSaveBlocker }) => [0, 1, 2].some((id) => powerSaveBlocker.isStarted(id)));
    await expect.poll(isKeptAwake).toBe(true);

    const controls = await showPanel(page, 'Interventions');
    const press = (name) => controls.getByRole('button', { name, exact: true }).click();
    await expect(controls.getByLabel('Hold every submission')).toBeChecked();
    await controls.getByLabel('Hold every tick').click();
    await expect(page.getByText('2 breakpoints')).toBeVisible();
    const refused = submit('refused');
    await expect(page.getByText('1 request held')).toBeVisible();
    await press('Refuse');
    expect((await refused).error.message).toBe('AWP_BUSY');
    const released = submit('released');
    const next = submit('next');
    // The refused request had the same params, and is on screen until the window hears that it has gone.
    const held = controls.getByRole('list', { name: 'Held requests' }).getByRole('listitem');
    await expect(held).toHaveText([/released.*\[0.3,0,0.4]/, /next/]);
    await page.keyboard.down('F10');
    expect(await released).toHaveProperty('result.action_id', 'released');
    await expect(held).toHaveText([/next/]);
    // The key repeats, which must not release the next one.
    await page.keyboard.down('F10');
    await page.keyboard.up('F10');
    await press('Refuse');
    expect((await next).error.message).toBe('AWP_BUSY');
    await controls.getByLabel('Start each agent with a breakpoint').click();
    await expect(controls.getByLabel('Start each agent with a breakpoint')).not.toBeChecked();
    const ticked = agent.call('world.tick', { expected_tick: 0 });
    await press('Step');
    expect(await ticked).toHaveProperty('result.tick', 1);

    await page.getByRole('button', { name: 'Connect to another world' }).click();
    await page.getByRole('button', { name: 'Show interventions' }).click();
    await press('Stop this agent');
    await expect(controls).toContainText('Stopped');
    expect((await submit('stopped')).error.message).toBe('AWP_BUSY');
    await showPanel(page, 'Actions');
    await expect(page.locator('.action-summary')).toContainText([
      /rejected/,
      /rejected/,
      /cancel/,
      /rejected/,
    ]);

    const asked = await app.evaluate(
      ({ app, dialog }) =>
        new Promise((resolve) => {
          dialog.showMessageBox = async (_, { detail }) => (resolve(detail), { response: 0 });
          app.quit();
        }),
    );
    expect(asked).toContain('(arm_01)');
    await page.getByRole('button', { name: /^Close the tap/ }).click();
    await expect(page.getByRole('alertdialog')).toContainText('(arm_01)');
    await page.getByRole('alertdialog').getByRole('button', { name: 'Close the tap' }).click();
    await expect(page.getByLabel('Address')).toBeVisible();
    await expect(page.getByRole('button', { name: /^Close the tap/ })).toHaveCount(0);
    await expect.poll(isKeptAwake).toBe(false);
  },
);

test('probe mode carries on past an invalid manifest, and sends invalid params and raw text', async ({
  studio,
  scriptedWorld,
}) => {
  const world = await scriptedWorld({
    manifest: { safety_policy: 'none' },
    paramsSchemas: { wave: { type: 'object', required: ['hand'] } },
  });
  const { page } = await studio();
  await dial(page, world.url);
  await page.getByRole('button', { name: 'Carry on in probe mode' }).click();
  await expect(page.getByRole('region', { name: 'Probing' })).toContainText('/safety_policy');
  await openAsAgent(page);
  await expect(page.getByRole('navigation')).toContainText('Probe');
  await page.getByRole('button', { name: 'Send wave' }).click();
  await expect.poll(() => world.submitted).toMatchObject([{ type: 'wave', params: {} }]);

  const session = await showPanel(page, 'Session');
  const params = { action_id: 'raw', type: 'undeclared', params: {} };
  await session
    .getByLabel('Raw JSON-RPC')
    .fill(JSON.stringify({ jsonrpc: '2.0', id: 'raw', method: 'action.submit', params }));
  await session.getByRole('button', { name: 'Send as typed' }).click();
  await expect.poll(() => world.submitted.at(-1)).toEqual(params);
});

test('Compare shows the first divergence, and takes the other run’s cursor along', async ({
  studio,
  sim,
}) => {
  const files = await Promise.all(
    [0, 0.05].map(async (y) => {
      const out = join(scratchFolder(), `run-${y}.mcap`);
      const script = scriptOf([{ submit: moveTo([0.05, 0, 0.4]) }, { submit: moveTo([0.1, y, 0.4]) }]);
      await runStudio(['run', (await sim('--mode', 'lockstep')).url, '--script', script, '--out', out]);
      return out;
    }),
  );
  const { page } = await studio({ launch: { files } });
  const compare = await showPanel(page, 'Compare');
  await expect(compare).toContainText('params.pose.p_m.1 is 0 in A and 0.05 in B');
  await compare.getByRole('button', { name: 'Go to the first divergence' }).click();
  const tickIn = (run) =>
    compare
      .getByRole('region', { name: `In ${run}` })
      .locator('header')
      .getByText(/^tick/)
      .first()
      .textContent();
  const ticks = async () => [await tickIn('A'), await tickIn('B')];
  await expect.poll(async () => new Set(await ticks()).size).toBe(1);
  const [atDivergence] = await ticks();
  await compare.getByRole('group', { name: 'Aligned actions' }).getByText('move_to_pose').last().click();
  await expect.poll(ticks).not.toContain(atDivergence);
});

test('says that a stream endpoint was kept from the agent, and why', async ({ studio, scriptedWorld }) => {
  const stream_endpoints = [{ binding: 'webrtc' }, { binding: 'inline' }];
  const world = await scriptedWorld({ channels: [{ id: 'state' }], ready: { stream_endpoints } });
  const { page } = await studio();
  const agent = await connectPeer(await startTap(page, world));
  const { result } = await agent.call('session.open', { mode: 'streaming', embodiment: 'body' });
  expect(result.stream_endpoints).toEqual([{ binding: 'inline' }]);
  await expect(page.getByText('Stream withheld')).toHaveAttribute(
    'title',
    /would bypass the tap.*relays only ws endpoints/,
  );
});
