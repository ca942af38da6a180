// With the walks, makes the pictures in the docs: `npm run screenshots`.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DISTANCE, recordReacher, startReacher, SUCCESS } from '../heavy/mujoco/reacher-runs.ts';
import { mujocoPeer, ROOT } from '../support/environment.ts';
import { exampleRobot } from '../support/example-robots.ts';
import { writeBag } from '../support/foreign-files.ts';
import { bridgeEntry, connectHost } from '../support/mcp-host.ts';
import { startPond } from '../support/pond.ts';
import { scratchFolder, startServer, startStudio } from '../support/processes.ts';
import { programFolder } from '../support/programs.ts';
import { playScript, scratchFile } from '../support/scripts.ts';
import { runThinkingAgent } from '../support/thinking-agent.ts';
import { connectPeer } from '../support/wire-peer.ts';
import { showDepot } from './demo-tabs.ts';
import { confirmMapping, LEFT_BUMPER, press, setPad, soon, stillArmed, whileArmed } from './driving.ts';
import {
  dial,
  expect,
  newestState,
  observing,
  openAsAgent,
  panel,
  send,
  sendPose,
  showPanel,
  test,
} from './fixtures.ts';
import { startBrowserWorld, startFormFiller } from '../support/browser-world.ts';
import { saveDocPicture, saveOnceDrawn } from './walks/doc-picture.ts';
import { poseIn, startTap } from './walks/walk.ts';

test.use({ draws3d: true, sharesApp: false, motion: 'no-preference' });

test('the studio on Depot', async ({ studio }) => {
  const { page } = await studio({ launch: { demo: 'streaming' }, size: [1600, 960] });
  // On the way to its second crate, the plot is full and the robot is in the aisle.
  await expect(page.getByRole('button', { name: /^place, completed/ })).toBeVisible({ timeout: 90_000 });
  await expect(newestState(page)).toContainText(/pick.* [34]\d%/, { timeout: 60_000 });
  await page.mouse.move(800, 10);
  await saveDocPicture(page, 'studio.png');
});

test('driving in Depot', async ({ studio }) => {
  const { page } = await studio({ launch: { demo: 'streaming' }, size: [1280, 720] });
  await showDepot(page);
  await page.getByRole('radio', { name: 'Teleop' }).click();
  await confirmMapping(page);
  const measured = panel(page, 'Drive').getByRole('row', { name: /^v / }).getByRole('cell').last();
  const pose = (take) =>
    whileArmed(page, async () => {
      await setPad(page, { axes: [0.25, -0.9, 0, 0], held: [LEFT_BUMPER] });
      await soon(async () => Number(await measured.textContent())).toBeGreaterThan(0.3);
      return stillArmed(page, take);
    });
  await saveDocPicture(page, 'teleop.png', pose);
});

test('a regression on Reacher', async ({ studio, later }) => {
  test.skip(!existsSync(mujocoPeer('python')), 'It needs the peers of `npm test -- mujoco`.');
  const [folder, bridge] = [join(scratchFolder(), 'reacher'), await startReacher()];
  later(() => bridge.stop());
  for (const version of ['1.0', '1.1'])
    await recordReacher(bridge.url, version, join(folder, `${version}.mcap`));
  const home = scratchFolder();
  const metrics = [
    { name: 'miss', expression: `last(${DISTANCE})` },
    { name: 'gain', expression: 'last(reward.return)' },
  ];
  const setup = {
    format: 'awp-studio.runs',
    version: 1,
    place: '~/reacher',
    success: SUCCESS,
    metrics,
    by: ['world', 'agent'],
  };
  writeFileSync(join(home, 'runs.json'), JSON.stringify(setup));
  const { page } = await studio({ home, env: { HOME: dirname(folder) }, size: [1440, 860] });
  await page.getByRole('radio', { name: 'Runs' }).click();
  await expect(page.getByText('40 runs in 2 files')).toBeVisible();
  await expect(page.getByText(/^Regression/)).toBeVisible();
  await page.getByLabel('Choose all').click();
  await expect(page.getByRole('img', { name: 'A plot of 40 runs' }).locator('canvas')).toBeVisible();
  await expect(page.getByText('A condition, for the whole run')).toBeVisible();
  await saveDocPicture(page, 'runs.png');
});

test('a screen world', async ({ studio, later }) => {
  const world = await startBrowserWorld(['--scale', '2']);
  later(() => world.stop());
  const { app, page } = await studio({ launch: { tap: { world: { url: world.url }, port: 0 } } });
  await page.getByRole('button', { name: 'Copy', exact: true }).first().click();
  await page.getByRole('button', { name: 'Copied' }).waitFor();
  await startFormFiller(await app.evaluate(({ clipboard }) => clipboard.readText())).ended;
  await page.getByTitle('Click · button “Clear the form”').click();
  await page.locator('[data-testid="screenshot"] [data-look="basis"]').waitFor();
  await saveDocPicture(page, 'screen-worlds.png');
});

const size = [1280, 720];
const driveTo = (x, y) => ({ type: 'drive_to', params: poseIn('world', [x, y, 0]) });
const route = (y) => ({
  embodiment: 'robot_01',
  task: 'Drive up the aisle',
  steps: [driveTo(1, 0), driveTo(2, y), driveTo(2.8, 0)].map((submit) => ({ submit })),
});

async function enlarge(page, title) {
  await showPanel(page, title);
  await page.keyboard.press('ControlOrMeta+Shift+M');
}

async function startDepot(later, ...flags) {
  const depot = await startStudio(['world', '--port', '0', ...flags]);
  later(() => depot.stop());
  return depot;
}

/** Records a script in a Depot of its own, under this file name. */
async function recordInDepot(later, script, name) {
  const { out, code } = await playScript((await startDepot(later, '--mode', 'lockstep')).url, script);
  expect(code).toBe(0);
  renameSync(out, join(dirname(out), name));
  return join(dirname(out), name);
}

test('connecting', async ({ studio, later }) => {
  const { page } = await studio({ size });
  await dial(page, (await startDepot(later)).url);
  await page.getByRole('radio', { name: 'Agent' }).click();
  await saveOnceDrawn(page, 'connecting.png');
});

test('a breakpoint on a tap', async ({ studio, later }) => {
  const { page } = await studio({ size });
  const address = await startTap(
    page,
    await startDepot(later, '--watchdog-ms', '20000', '--max-rate-hz', '5'),
  );
  await page.getByLabel('Start each agent with a breakpoint').click();
  const agent = await connectPeer(address, undefined, 'Picker');
  const subscribe = ['camera', 'scene', 'awp.tf', 'proprio'].map((channel) => ({ channel }));
  await agent.call('session.open', { mode: 'streaming', embodiment: 'robot_01', subscribe });
  const controls = await showPanel(page, 'Interventions');
  const answer = agent.call('action.submit', { action_id: 'first', ...driveTo(3, 0) });
  await expect(page.getByText('1 request held')).toBeVisible();
  await saveOnceDrawn(page, 'tap.png');
  await press(controls, 'Refuse');
  await answer;
});

test('an agent’s reasoning', async ({ studio, sim }) => {
  const { page } = await studio({ size });
  const address = await startTap(page, await sim());
  const variable = await page.getByLabel('For the agent’s environment').inputValue();
  await runThinkingAgent(address, variable.split('=')[1]);
  await page.getByRole('button', { name: /^move_to_pose, rejected/ }).click();
  await enlarge(page, 'Story');
  await saveOnceDrawn(page, 'reasoning.png');
});

test('comparing two runs', async ({ studio, later }) => {
  const files = [
    await recordInDepot(later, route(0), 'yesterday.mcap'),
    await recordInDepot(later, route(0.6), 'today.mcap'),
  ];
  const { page } = await studio({ launch: { files }, size });
  await press(await showPanel(page, 'Compare'), 'Go to the first divergence');
  await enlarge(page, 'Compare');
  await saveOnceDrawn(page, 'compare.png');
});

test('a shadow run', async ({ studio, later }) => {
  const [incident, out] = [
    await recordInDepot(later, route(0), 'incident.mcap'),
    scratchFile('new-agent.mcap'),
  ];
  const shadow = await startStudio(['shadow', incident, '--port', '0', '--out', out, '--once']);
  later(() => shadow.stop());
  await playScript(shadow.url, route(0.6));
  await shadow.ended;
  const { page } = await studio({ launch: { files: [out] }, size });
  await expect(panel(page, 'Shadow')).toContainText('0.6 in the shadow');
  await saveOnceDrawn(page, 'shadow.png');
});

test('working with a recording', async ({ studio, later }) => {
  const file = await recordInDepot(later, route(0.6), 'run.mcap');
  const { page } = await studio({ launch: { files: [file] }, size });
  await expect(panel(page, '3D')).toBeVisible();
  const cursor = page.getByLabel('Time cursor');
  for (const [share, key] of [
    [0.3, '['],
    [0.7, ']'],
  ]) {
    await cursor.fill(String(Math.round(share * (await cursor.getAttribute('max')))));
    await page.getByRole('group', { name: 'Timeline lanes' }).press(key);
  }
  await page.keyboard.press('ControlOrMeta+E');
  await page.getByRole('dialog').getByRole('textbox').fill('~/incident.mcap');
  await saveOnceDrawn(page, 'exports.png');
  await page.keyboard.press('Escape');

  await page.getByRole('button', { name: /^Ask for a review of the range/ }).click();
  await page.getByLabel('AWCP executor').fill('http://127.0.0.1:10200');
  await saveOnceDrawn(page, 'awcp.png');
  await page.keyboard.press('Escape');

  await press(page, 'Copy link');
  await saveOnceDrawn(page, 'links.png');
});

test('a derived line and a watch', async ({ studio, later }) => {
  const { page } = await studio({ size });
  await dial(page, (await startDepot(later, '--max-rate-hz', '10')).url);
  await openAsAgent(page);
  await page.getByRole('button', { name: 'Add a watch' }).click();
  await page.getByRole('combobox', { name: 'Condition' }).fill('norm(rate(proprio.pose.p_m)) > 0.8');
  await page.getByLabel('Name').fill('Fast');
  await press(page, 'Add');
  await page.getByRole('button', { name: 'Add a derived line' }).click();
  await page.getByRole('combobox', { name: 'Expression' }).fill('norm(rate(proprio.pose.p_m))');
  await page.keyboard.press('Enter');
  await sendPose(page, 'drive_to', [2.8, 0, 0]);
  await expect(newestState(page)).toContainText('completed');
  await enlarge(page, 'Plot');
  await saveOnceDrawn(page, 'expressions.png');
});

test('episodes', async ({ studio, later }) => {
  const steps = [1, 2, 2.8].flatMap((x, seed) => [{ reset: { seed } }, { submit: driveTo(x, 0) }]);
  const file = await recordInDepot(later, { ...route(0), admin: ['reset'], steps }, 'monday.mcap');
  const { page } = await studio({ launch: { files: [file] }, size });
  const episodes = (await showPanel(page, 'Episodes')).getByRole('listitem');
  await expect(episodes).toHaveCount(3);
  for (const [index, name] of [
    [0, 'Success'],
    [2, 'Failure'],
    [1, 'Success'],
  ]) {
    await episodes.nth(index).getByRole('button').first().click();
    await episodes.nth(index).getByRole('radio', { name }).click();
  }
  await expect(episodes.locator('img')).toHaveCount(3);
  await saveOnceDrawn(page, 'datasets.png');
});

test('a ROS 2 bag', async ({ studio }) => {
  const { page } = await studio({ launch: { files: [writeBag()], atNs: 5e9 }, size });
  await expect(panel(page, 'Plot')).toContainText('elbow position');
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await saveOnceDrawn(page, 'ros-and-foxglove.png');
});

test('a robot model', async ({ studio, scriptedWorld }) => {
  test.skip(!existsSync(mujocoPeer('python')), 'It needs the peers of `npm test -- mujoco`.');
  const names = [1, 2, 3, 4, 5, 6, 7].map((number) => `panda_joint${number}`);
  const world = await scriptedWorld({
    channels: [{ id: 'state', schema: { properties: { q_rad: { type: 'array', names } } } }],
  });
  const { page } = await studio({
    launch: { ...observing(world.url).launch, model: [exampleRobot('panda')] },
    size,
  });
  await world.opened;
  const sending = setInterval(() => world.send('state', { q_rad: [0, -0.4, 0, -2, 0, 1.7, 0.8] }), 100);
  await press(panel(page, '3D'), 'Layers');
  await expect(page.getByRole('button', { name: /^Match the joints/ })).toBeVisible();
  await page.keyboard.press('Escape');
  await saveOnceDrawn(page, 'robot-models.png');
  clearInterval(sending);
});

test('the guide’s world', async ({ studio, later }) => {
  const guide = readFileSync(join(ROOT, 'docs/writing-a-world.md'), 'utf8');
  const program = join(programFolder(), 'world.mjs');
  writeFileSync(program, /```js\n(.+?)```/s.exec(guide)[1]);
  const turret = await startServer(process.execPath, [program]);
  later(() => turret.stop());
  const { page } = await studio({ size });
  await dial(page, turret.url);
  await openAsAgent(page);
  await page.getByLabel('pan_rad').first().fill('0.46');
  await send(page, 'aim');
  await expect(newestState(page)).toContainText('completed');
  await saveOnceDrawn(page, 'writing-a-world.png');
});

test('an assistant on a tap', async ({ studio, later }) => {
  const { page } = await studio({ size });
  const address = await startTap(page, await startDepot(later, '--max-rate-hz', '5'));
  const host = await connectHost('new', bridgeEntry(['--world', address]));
  later(() => host.client.close());
  await host.call('open_session', { embodiments: ['robot_01'] });
  await host.call('observe');
  await host.call('act', { ...driveTo(2, 0), reason: 'The aisle is clear, so I will move up to the racks.' });
  await showPanel(page, 'Reasoning');
  await saveOnceDrawn(page, 'mcp.png');
});

test('steering a game', async ({ studio, later }) => {
  const { page } = await studio({ size });
  await page.getByRole('tab', { name: 'Steer a game' }).click();
  await page.getByLabel('Port for the game').fill('0');
  await press(page, 'Start the bridge');
  later(startPond(await page.getByLabel('The decision service’s URL').inputValue()).stop);
  await panel(page, 'scene').getByText('duck-2', { exact: true }).click();
  await page.getByRole('radio', { name: /^hide/ }).check();
  await send(page, 'hide to duck-2');
  await expect(newestState(page)).toContainText('completed');
  await saveOnceDrawn(page, 'a2g.png');
});

test('Pusher', async ({ studio }) => {
  test.skip(!existsSync(mujocoPeer('python')), 'It needs the peers of `npm test -- mujoco`.');
  const { page } = await studio({ size });
  await page.getByRole('tab', { name: 'Simulate' }).click();
  const form = page.getByRole('form', { name: 'Simulate' });
  await form.getByLabel('Python that has Gymnasium').fill(mujocoPeer('python'));
  await form.getByLabel('Environment').fill('Pusher-v5');
  await press(form, 'Start');
  await expect(panel(page, 'camera')).toContainText(/\d+×\d+/, { timeout: 60_000 });
  await saveOnceDrawn(page, 'gym.png');
});
