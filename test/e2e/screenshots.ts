// With the walks, makes the pictures in the docs: `npm run screenshots`.
import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DISTANCE, recordReacher, startReacher, SUCCESS } from '../heavy/mujoco/reacher-runs.ts';
import { mujocoPeer } from '../support/environment.ts';
import { scratchFolder } from '../support/processes.ts';
import { confirmMapping, LEFT_BUMPER, setPad, soon, stillArmed, whileArmed } from './driving.ts';
import { expect, newestState, panel, sendPose, test } from './fixtures.ts';
import { startBrowserWorld, startFormFiller } from '../support/browser-world.ts';
import { saveDocPicture } from './walks/doc-picture.ts';

test.use({ draws3d: true, sharesApp: false, motion: 'no-preference' });

test('the studio on Depot', async ({ studio }) => {
  const { page } = await studio({ launch: { demo: 'streaming' }, size: [1600, 960] });
  await expect(panel(page, 'camera')).toContainText(/\d+×\d+/);
  await sendPose(page, 'drive_to', [-1.5, 1.5, 0]);
  await expect(newestState(page)).toContainText('completed');
  await page.getByLabel('max_speed_mps').fill('0.6');
  await sendPose(page, 'drive_to', [3, 0, 0]);
  await expect(newestState(page)).toContainText(/ [67]\d%/);
  await page.mouse.move(800, 10);
  await saveDocPicture(page, 'studio.png');
});

test('driving in Depot', async ({ studio }) => {
  const { page } = await studio({ launch: { demo: 'streaming' }, size: [1280, 720] });
  await expect(panel(page, 'camera')).toContainText(/\d+×\d+/);
  await page.getByRole('radio', { name: 'Teleop' }).click();
  await confirmMapping(page);
  const measured = panel(page, 'Drive').getByRole('row', { name: /^v / }).getByRole('cell').last();
  await whileArmed(page, async () => {
    await setPad(page, { axes: [0.25, -0.9, 0, 0], held: [LEFT_BUMPER] });
    await soon(async () => Number(await measured.textContent())).toBeGreaterThan(0.3);
    await stillArmed(page, () => saveDocPicture(page, 'teleop.png'));
  });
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
