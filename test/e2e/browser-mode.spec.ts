import { startStudio } from '../support/processes.ts';
import { walkTheArm } from './arm-walk.ts';
import { expect, panel, runCommand, test } from './fixtures.ts';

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

test('shows the demo’s camera, copies diagnostics without its token, and says so when the studio has gone', async ({
  page,
  later,
}) => {
  const studio = await startStudio(['serve', '--port', '0', '--demo']);
  later(() => studio.stop());
  await page.goto(studio.url);
  await expect(panel(page, 'camera')).toContainText(/\d+×\d+/);

  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await runCommand(page, 'Copy diagnostics');
  await expect(page.getByText('Diagnostics copied').first()).toBeVisible();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied).toMatch(/browser mode[^]*demo \(open, agent, streaming\)/);
  expect(copied).not.toContain(new URL(studio.url).pathname.slice(1, -1));

  await studio.stop();
  await expect(page.getByText('The connection to the studio was lost')).toBeVisible();
});
