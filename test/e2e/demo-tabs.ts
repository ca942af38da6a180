import { expect, panel } from './fixtures.ts';

/** Goes from the demo's first screen, which is its agent's, to the studio's own session. */
export async function showDepot(page) {
  await expect(panel(page, 'robot_02.camera')).toContainText(/\d+×\d+/);
  await page.getByRole('button', { name: 'Depot', exact: true }).first().click();
  await expect(panel(page, 'camera')).toContainText(/\d+×\d+/);
}
