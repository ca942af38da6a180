// Makes the pictures in the docs: `npm run screenshots`.
import { join } from 'node:path';
import { ROOT } from '../support/environment.ts';
import { expect, newestState, panel, sendPose, test } from './fixtures.ts';

test('the studio on Depot', async ({ studio }) => {
  const { page } = await studio({ launch: { demo: 'streaming' }, size: [1600, 960] });
  await expect(panel(page, 'camera')).toContainText(/\d+×\d+/);
  await sendPose(page, 'drive_to', [-1.5, 1.5, 0]);
  await expect(newestState(page)).toContainText('completed');
  await page.getByLabel('max_speed_mps').fill('0.6');
  await sendPose(page, 'drive_to', [3, 0, 0]);
  await expect(newestState(page)).toContainText(/ [67]\d%/);
  await page.mouse.move(800, 10);
  await page.screenshot({ path: join(ROOT, 'docs/studio.png') });
});
