import { once } from 'node:events';
import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, startStudio } from '../support/processes.ts';
import { auditedRequests, plotted } from './arm-walk.ts';
import { showDepot } from './demo-tabs.ts';
import { press } from './driving.ts';
import {
  chooseInMenu,
  dial,
  expect,
  newestAction,
  newestState,
  openAsAgent,
  panel,
  sendPose,
  showPanel,
  test,
} from './fixtures.ts';

const test3d = test.extend({ draws3d: true });

/** With no demo agent, nothing moves unless the test moves it. */
async function driveDepot({ studio, later }) {
  const auditDir = scratchFolder();
  const depot = await startStudio([
    'world',
    '--port',
    '0',
    '--audit-dir',
    auditDir,
    '--max-rate-hz',
    '5',
    '--max-basis-age-ms',
    '10000',
  ]);
  later(() => depot.stop());
  const opened = await studio();
  await dial(opened.page, depot.url);
  await openAsAgent(opened.page);
  await expect(panel(opened.page, 'camera')).toContainText(/\d+×\d+/);
  await expect(plotted(opened.page, 'pose.p_m[0]')).toHaveText('0 m');
  return { ...opened, auditDir };
}

/** What a panel's canvas shows on screen. */
async function pixelsOf({ app, page }, title) {
  const png = await panel(page, title).locator('canvas').first().screenshot();
  const bitmap = await app.evaluate(
    ({ nativeImage }, data) => nativeImage.createFromDataURL(data).toBitmap().toString('base64'),
    `data:image/png;base64,${png.toString('base64')}`,
  );
  return Buffer.from(bitmap, 'base64');
}

const changedShare = (before, after) =>
  before.filter((value, index) => Math.abs(value - after[index]) > 24).length / before.length;

test3d('moving the vehicle changes the camera’s and the 3D view’s pixels', async ({ studio, later }) => {
  const opened = await driveDepot({ studio, later });
  const look = async () => [await pixelsOf(opened, 'camera'), await pixelsOf(opened, '3D')];
  await expect(
    panel(opened.page, '3D').getByText('robot_01').filter({ visible: true }).first(),
  ).toBeVisible();
  // At rest only the lidar's noise changes, once the view has settled on its framing.
  let before = await look();
  await expect(async () => {
    const earlier = before;
    before = await look();
    expect(changedShare(before[0], earlier[0])).toBe(0);
    expect(changedShare(before[1], earlier[1])).toBeLessThan(0.005);
  }).toPass();

  await sendPose(opened.page, 'drive_to', [3, 0, 0]);
  await expect(newestState(opened.page)).toContainText('completed');
  const [camera, scene] = await look();
  expect(changedShare(before[0], camera)).toBeGreaterThan(0.15);
  expect(changedShare(before[1], scene)).toBeGreaterThan(0.015);
});

test('freezing the renderer cancels the running action', async ({ studio, later }) => {
  const opened = await driveDepot({ studio, later });
  const { page } = opened;
  await page.getByLabel('max_speed_mps').fill('0.1');
  await sendPose(page, 'drive_to', [3, 0, 0]);
  await expect(newestState(page)).toContainText('executing');
  expect(auditedRequests(opened, 'action.cancel')).toEqual([]);

  const debug = await page.context().newCDPSession(page);
  await debug.send('Debugger.enable');
  await Promise.all([once(debug, 'Debugger.paused'), debug.send('Debugger.pause')]);
  await expect.poll(() => auditedRequests(opened, 'action.cancel'), { intervals: [100] }).toHaveLength(1);
  // This fails unless the page is still frozen.
  await debug.send('Debugger.resume');
  await debug.detach();
  await expect(newestAction(page)).toContainText('cancelled');
  await expect(page.getByText(/This window stopped responding/)).toBeVisible();
});

test('a past cursor is answered from disk, and locks motion but not stopping', async ({ studio, later }) => {
  const opened = await driveDepot({ studio, later });
  const { page, home } = opened;
  const cursor = page.getByLabel('Time cursor');
  const atStart = String((await cursor.getAttribute('max')) - 1);
  await sendPose(page, 'drive_to', [1, 0, 0]);
  await expect(newestState(page)).toContainText('completed');

  await cursor.fill(atStart);
  await expect(plotted(page, 'pose.p_m[0]')).toHaveText('0 m');
  await expect(page.getByText('No actions yet')).toBeVisible();
  await expect(page.getByRole('button', { name: 'Send drive_to' })).toBeDisabled();
  await expect(page.getByRole('button', { name: 'Cancel my actions' })).toBeEnabled();
  await page.getByRole('button', { name: 'Go live' }).click();
  await expect(plotted(page, 'pose.p_m[0]')).toHaveText(/^(1|0\.9\d*) m/);
  await cursor.fill(atStart);
  await cursor.press('End');
  await expect(page.getByRole('button', { name: 'Send drive_to' })).toBeEnabled();

  await cursor.fill(atStart);
  await expect(plotted(page, 'pose.p_m[0]')).toHaveText('0 m');
  await expect(panel(page, 'camera')).toContainText(/\d+×\d+/);

  // Were past pictures held in memory, emptying the file would not matter.
  const recordings = join(home, 'recordings');
  const files = readdirSync(recordings, { recursive: true }).filter((name) => name.endsWith('.mcap'));
  for (const file of files) truncateSync(join(recordings, file));
  await cursor.fill(String(Number(atStart) + 5));
  await expect(panel(page, 'camera')).toContainText('This view stopped working');
});

test('opens on the demo agent at work, leads through the jobs, and has the e-stop in the native menu', async ({
  studio,
}) => {
  const opened = await studio({ launch: { demo: 'streaming' }, size: [1280, 720], preferences: {} });
  const { app, page, home } = opened;
  await expect(page.getByText('You control robot_01')).toBeVisible();
  await test.step('the first screen', async () => {
    const camera = panel(page, 'robot_02.camera');
    await expect(camera).toContainText(/\d+×\d+/);
    expect((await camera.boundingBox()).width).toBeGreaterThan(480);
    const atFirst = await pixelsOf(opened, 'robot_02.camera');
    await expect
      .poll(async () => changedShare(atFirst, await pixelsOf(opened, 'robot_02.camera')))
      .toBeGreaterThan(0.15);
    await expect(plotted(page, 'v_mps')).toHaveText(/[1-9]/);
    await expect(page.getByRole('group', { name: 'Actions lane' })).toBeVisible();
    await expect(page.getByRole('group', { name: /^(Events|Findings|Markers) lane/ })).toHaveCount(0);
  });

  await test.step('the tour, which decides and commands nothing', async () => {
    await press(page, 'See why it acts');
    await expect(page.getByRole('region', { name: 'Thought' })).toContainText(/I need a|needs a person/);
    await press(page, 'Answer its request');
    await expect(page.getByRole('region', { name: 'Request', exact: true })).toContainText('rush_to');
    await press(page, 'Score its runs');
    await expect(page.getByRole('region', { name: 'Groups' })).toContainText('Demo agent');
    await page.getByRole('button', { name: 'Depot', exact: true }).click();
    await expect(page.getByText('No actions yet')).toBeVisible();
    // The next start has the same first screen.
    expect(readFileSync(join(home, 'settings.json'), 'utf8')).not.toContain('inspect-demo');
    await press(page, 'Drive its robot');
    await expect(page.getByRole('dialog').getByLabel('Embodiment')).toHaveValue('robot_02');
    await press(page.getByRole('dialog'), 'Cancel');
    await press(page, 'Hide the tour');
    await expect(page.getByRole('navigation', { name: 'Tour of the demo' })).toBeHidden();
  });

  await showPanel(page, 'robot_02.camera');
  await showDepot(page);
  const first = await pixelsOf(opened, 'camera');
  await expect.poll(async () => changedShare(first, await pixelsOf(opened, 'camera'))).toBeGreaterThan(0.005);

  // Under an e-stop its session would be refused.
  await expect(page.getByTestId('control-status')).toContainText('Demo agent controls robot_02');
  const toggleEStop = () => chooseInMenu(app, 'demo-e-stop');
  await toggleEStop();
  await expect(page.getByText('The world’s e-stop is engaged.')).toBeVisible();
  await sendPose(page, 'drive_to', [1, 0, 0]);
  await expect(newestAction(page)).toContainText('AWP_ESTOP_ACTIVE (3005)');
  await toggleEStop();
  await expect(page.getByText('The world’s e-stop is engaged.')).toBeHidden();

  await expect(page.locator('.companion')).toContainText('aligned by');
  await page.getByRole('button', { name: /^Tap: / }).click();
  await expect(page.getByTestId('control-status').getByText(/controls robot_02$/)).toBeVisible();
  await expect(newestAction(page)).toBeVisible();

  // Both sessions and the approver's shift are marked, so that the demo left running costs no real history.
  const recordings = join(opened.home, 'recordings');
  const summaries = readdirSync(recordings).map((id) =>
    JSON.parse(readFileSync(join(recordings, id, 'summary.json'), 'utf8')),
  );
  expect(summaries.filter(({ isDemo }) => !isDemo)).toEqual([]);
  expect(summaries.filter(({ holder, isShift }) => holder ?? isShift)).toHaveLength(3);
  await page.getByRole('button', { name: 'Connect to another world' }).click();
  for (const holder of ['robot_01, by the studio', 'robot_02, by Demo agent'])
    await expect(page.getByRole('region', { name: 'Library' })).toContainText(holder);
});
