// With the walks, makes the pictures in the docs: `npm run screenshots`.
import { confirmMapping, LEFT_BUMPER, setPad, soon, stillArmed, whileArmed } from './driving.ts';
import { expect, newestState, panel, sendPose, test } from './fixtures.ts';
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
