import { denyWebGl } from '../support/electron-flags.ts';
import { recordAgents } from '../support/many-agents.ts';
import { runStudio, startStudio } from '../support/processes.ts';
import { walkTheArm } from './arm-walk.ts';
import { cartUnderControl } from './cart.ts';
import { expectSafe, phaseOf, whileArmed } from './driving.ts';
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
  await page.addInitScript(denyWebGl);
  await page.goto(studio.url);
  await expect(page.getByText('Tokens are not kept')).toBeVisible();
  await walkTheArm(page, sim, later);
});

test('opens at --at, and follows a pasted link', async ({ page, context, later }) => {
  const file = await recordAgents(['ann'], { frames: 50 });
  const link = `awp-studio://open?source=${encodeURIComponent(file)}&at=0.04`;
  const smuggled = runStudio(['serve', link, '--allow-cleartext-token']);
  const studio = await startStudio(['serve', '--port', '0', file, '--at', '00:00.020']);
  later(() => studio.stop());
  await context.grantPermissions(['clipboard-write']);
  await page.addInitScript(denyWebGl);
  await page.goto(studio.url);
  await expect(page.getByTestId('cursor-time')).toHaveText('00:00.020');
  await page.evaluate((text) => navigator.clipboard.writeText(text), link);
  await page.keyboard.press('Control+v');
  await expect(page.getByTestId('cursor-time')).toHaveText('00:00.040');
  expect(await smuggled).toMatchObject({ code: 2, stderr: expect.stringContaining('on its own') });
});

test('Esc in a second tab disarms the first', async ({ page, context, scriptedWorld, later }) => {
  async function studio({ launch, home }) {
    const served = await startStudio(['serve', '--port', '0', launch.observe.address.url], {
      AWP_STUDIO_HOME: home,
    });
    later(() => served.stop());
    await page.goto(served.url);
    return { page };
  }
  await cartUnderControl({ studio, scriptedWorld, later });
  const second = await context.newPage();
  await second.goto(page.url());
  await second.getByRole('radio', { name: 'Teleop' }).click();
  await whileArmed(page, async () => {
    await expect(phaseOf(second)).toHaveText('Armed', { timeout: 2000 });
    await second.keyboard.press('Escape');
    await expectSafe(phaseOf(page)).toHaveText('Disarmed');
    await expect(panel(page, 'Drive')).toContainText('Last stop: The operator disarmed', { timeout: 2000 });
  });
});

test('shows the demo’s camera, copies diagnostics without its token, and says so when the studio has gone', async ({
  page,
  later,
}) => {
  const studio = await startStudio(['serve', '--port', '0', '--demo']);
  later(() => studio.stop());
  await page.goto(studio.url);
  await expect(panel(page, 'robot_02.camera')).toContainText(/\d+×\d+/);

  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await runCommand(page, 'Copy diagnostics');
  await expect(page.getByText('Diagnostics copied').first()).toBeVisible();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied).toMatch(/browser mode[^]*demo \(open, agent, streaming\)/);
  expect(copied).not.toContain(new URL(studio.url).pathname.slice(1, -1));

  await studio.stop();
  await expect(page.getByText('The connection to the studio was lost')).toBeVisible();
});
