import { connectPeer } from '../../support/wire-peer.ts';
import { audited } from '../audit-log.ts';
import {
  controlOf,
  LEFT_BUMPER,
  phaseOf,
  press,
  RIGHT_BUMPER,
  setPad,
  soon,
  stillArmed,
  whileArmed,
} from '../driving.ts';
import { expect, panel, showChannel, showPanel } from '../fixtures.ts';
import { startTap, test, WORLDS } from './walk.ts';

const ARM = { mode: 'streaming', embodiment: 'arm_01', subscribe: [{ channel: 'proprio' }] };

/** From an agent on screen to a confirmed mapping, by the one button that each screen offers. */
async function takeOver({ page, look }) {
  await press(page, 'Take over…');
  await expect(page.getByRole('dialog')).toContainText('will need a new session');
  await look('taking over');
  await press(page.getByRole('dialog'), 'Take over');
  await expect(phaseOf(page)).toHaveText('Disarmed');
  await press(page, 'Check the mapping');
  await expect(page.getByText('Not confirmed')).toBeVisible();
  await look('the mapping');
  await press(page, 'Confirm');
  await expect(page.getByText('Confirmed', { exact: true })).toBeVisible();
  await showPanel(page, 'Sticks');
}

test('taking over on Depot', async ({ walk }) => {
  const { page, look } = walk;
  await page.getByRole('button', { name: /^Open the demo world/ }).click();
  await expect(panel(page, 'robot_02.camera')).toContainText(/\d+×\d+/);
  await expect(controlOf(page)).toContainText('Demo agent controls robot_02');
  await expect(page.getByRole('button', { name: 'Send stop to robot_01', exact: true })).toBeVisible();
  await look('the demo');
  await showPanel(page, 'Explorer');
  await expect((await showChannel(page, 'scene')).getByTitle('Controlled by you')).toBeVisible();
  await takeOver(walk);
  await expect(controlOf(page)).toContainText('You control robot_01, robot_02');

  const measuredTurn = panel(page, 'Drive')
    .getByRole('row', { name: /yaw_rate/ })
    .getByRole('cell')
    .last();
  const pose = (take) =>
    whileArmed(page, async () => {
      for (const key of ['Space', 'KeyA']) await page.keyboard.down(key);
      await soon(async () => Number(await measuredTurn.textContent())).toBeGreaterThan(0.3);
      await soon(() => panel(page, 'Sticks').locator('kbd[data-held=true]').allTextContents()).toEqual(['A']);
      return stillArmed(page, take);
    });
  await look('driving', { pose });
  await page.keyboard.press('Escape');
  for (const key of ['Space', 'KeyA']) await page.keyboard.up(key);
  await press(page, 'Hand back…');
  await look('handing back');
  await press(page, 'Release');

  await expect(controlOf(page)).toContainText('Demo agent controls robot_02');
  await expect(panel(page, 'Drive')).toContainText('You do not hold robot_02 here');
  await page.getByRole('button', { name: 'Tap: Demo agent' }).click();
  await expect(page.locator('.action-summary').filter({ hasText: 'executing' })).not.toHaveCount(0);
});

test('taking over on awp-sim', async ({ walk, later }) => {
  const { app, page, look } = walk;
  const world = await WORLDS['awp-sim']('--features', 'transfer,servo', '--proprio-hz', '25');
  later(() => world.stop());
  const watcher = await connectPeer(world.url);
  await watcher.call('session.open', { mode: 'streaming', subscribe: [{ channel: 'proprio', rate_hz: 20 }] });
  const position = () =>
    JSON.parse(Buffer.from(watcher.notices('obs.frame').at(-1).payload_b64, 'base64')).p_m;
  const address = await startTap(page, world);
  await (await connectPeer(address)).call('session.open', ARM);
  await expect(panel(page, '3D').getByText('proprio p_m')).toBeVisible();
  await takeOver(walk);

  const [x, y, z] = position();
  const sentForward = panel(page, 'Drive')
    .getByRole('row', { name: /v\[0\]/ })
    .getByRole('cell')
    .nth(-2);
  // Forward, right and down.
  const drive = (axes, take) =>
    whileArmed(page, async () => {
      await setPad(page, { axes, held: [LEFT_BUMPER, RIGHT_BUMPER] });
      await soon(() => Math.min(position()[0] - x, y - position()[1], z - position()[2])).toBeGreaterThan(
        0.02,
      );
      await soon(async () => Number(await sentForward.textContent())).toBeGreaterThan(0);
      return take && stillArmed(page, take);
    });
  // With no graphics card, the arm is still seen to move.
  const scene = panel(page, '3D');
  await expect(scene.getByLabel('Simplified for driving')).toBeChecked();
  const tipPixels = () =>
    scene.locator('canvas').evaluate((canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      // The tip and its trail are all that is orange.
      return data.filter((red, at) => at % 4 === 0 && red > data[at + 1] && data[at + 1] > data[at + 2] + 40)
        .length;
    });
  await expect.poll(tipPixels).toBeGreaterThan(20);
  const atRest = await tipPixels();
  await drive([1, -1, 0, 1]);
  await expect.poll(tipPixels).not.toBe(atRest);
  await look('driving', { pose: (take) => drive([0.3, -0.3, 0, 0.3], take) });
  await page.keyboard.press('Escape');
  await expect(phaseOf(page)).toHaveText('Disarmed');
  await expect(controlOf(page)).toContainText('You control arm_01');
  await expect(panel(page, 'Sticks')).toContainText('Disarmed, so nothing is sent');
  await page.keyboard.press('ControlOrMeta+/');
  await expect(page.getByRole('dialog')).toContainText(/Driving arm_01.*v\[2\], \+ and −EQ/);
  await page.keyboard.press('Escape');

  await press(page, 'Hand back…');
  await press(page, 'Copy a token');
  await expect(page.getByText(/^The token is copied/)).toBeVisible();
  const transfer_token = await app.evaluate(({ clipboard }) => clipboard.readText());
  const next = await connectPeer(address);
  expect(await next.call('session.open', { ...ARM, takeover: true, transfer_token })).toHaveProperty(
    'result',
  );
  await expect(controlOf(page)).toContainText(/controls arm_01/);
  await expect(page.getByRole('listitem').getByText(/^The token is copied/)).toBeHidden({ timeout: 2000 });
  await look('handed back');

  const logged = audited(world);
  expect(logged.filter(({ method, params }) => method === 'session.open' && params.takeover)).toHaveLength(2);
  expect(logged.some(({ method }) => method === 'action.cancel')).toBe(true);
});
