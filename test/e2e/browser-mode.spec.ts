import { startStudio } from '../support/processes.ts';
import { walkTheArm } from './arm-walk.ts';
import { expect, panel, test } from './fixtures.ts';

const OFFLINE_FLAGS = [
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

test.use({
  viewport: { width: 1480, height: 920 },
  colorScheme: 'dark',
  launchOptions: { executablePath: process.env.CHROMIUM_PATH, args: OFFLINE_FLAGS },
});

test('moves awp-sim’s arm from a browser', async ({ page, sim, later }) => {
  const studio = await startStudio(['serve', '--port', '0']);
  later(() => studio.stop());
  await page.goto(studio.url);
  await expect(page.getByText('Tokens are not kept')).toBeVisible();
  await walkTheArm(page, sim, later);
});

test('shows the demo’s camera, and says so when the studio has gone', async ({ page, later }) => {
  const studio = await startStudio(['serve', '--port', '0', '--demo']);
  later(() => studio.stop());
  await page.goto(studio.url);
  await expect(panel(page, 'camera')).toContainText(/\d+×\d+/);
  await studio.stop();
  await expect(page.getByText('The connection to the studio was lost')).toBeVisible();
});
