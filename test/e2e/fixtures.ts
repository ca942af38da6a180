import { createRequire } from 'node:module';
import { join } from 'node:path';
import { _electron, test as base, expect } from '@playwright/test';
import { HAS_XVFB, startXvfb } from '../support/display.ts';
import { ELECTRON_FLAGS } from '../support/electron-flags.ts';
import { DIST } from '../support/environment.ts';
import { scratchFolder, startSim } from '../support/processes.ts';
import { startScriptedWorld } from './scripted-world.ts';

export { expect };

async function launchStudio({
  launch = null,
  home = scratchFolder(),
  size = [1480, 920],
  flags = [],
  env = {},
} = {}) {
  const app = await _electron.launch({
    executablePath: createRequire(import.meta.url)('electron'),
    args: [...ELECTRON_FLAGS, ...flags, join(DIST, 'node/desktop.js')],
    env: { ...process.env, AWP_STUDIO_HOME: home, AWP_STUDIO_LAUNCH: JSON.stringify(launch), ...env },
    colorScheme: 'dark',
  });
  const page = await app.firstWindow();
  page.setDefaultTimeout(20_000);
  if (size)
    await app.evaluate(
      ({ BrowserWindow }, [width, height]) => BrowserWindow.getAllWindows()[0].setContentSize(width, height),
      size,
    );
  return { app, page, home };
}

/** Agrees to cut off whatever is still on a tap. The test may have closed the app already. */
async function quit(app) {
  const agree = ({ dialog }) => void (dialog.showMessageBox = async () => ({ response: 1 }));
  await app.evaluate(agree).catch(() => undefined);
  await app.close();
}

/** Each fixture starts something real and ends it with the test. An uncaught error in the page fails the test. */
export const test = base.extend({
  // A display has one focus, and driving stops without it, so each worker has its own where that can be had.
  display: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const screen = HAS_XVFB ? await startXvfb('1920x1200') : undefined;
      if (screen) process.env.DISPLAY = screen.display;
      await use();
      screen?.stop();
    },
    { scope: 'worker', auto: true },
  ],
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  later: async ({}, use) => {
    const cleanups = [];
    await use((cleanup) => cleanups.unshift(cleanup));
    for (const cleanup of cleanups) await cleanup();
  },
  studio: async ({ later }, use, info) => {
    const errors = [];
    const pages = [];
    await use(async (options) => {
      const studio = await launchStudio(options);
      pages.push(studio.page.on('pageerror', (error) => errors.push(error)));
      later(() => quit(studio.app));
      return studio;
    });
    const page = pages.findLast((candidate) => !candidate.isClosed());
    if (info.status !== info.expectedStatus)
      await page?.screenshot({ path: info.outputPath('failure.png'), timeout: 5000 });
    expect(errors).toEqual([]);
  },
  sim: ({ later }, use) =>
    use(async (...args) => {
      const sim = await startSim(...args);
      later(() => sim.stop());
      return sim;
    }),
  scriptedWorld: ({ later }, use) =>
    use(async (options) => {
      const world = await startScriptedWorld(options);
      later(() => world.stop());
      return world;
    }),
});

export const observing = (url, token = undefined) => ({ launch: { observe: { address: { url }, token } } });

export const panel = (page, title) => page.getByRole('tabpanel', { name: title, exact: true });

export async function showPanel(page, title) {
  await page.getByRole('tab', { name: title, exact: true }).click();
  return panel(page, title);
}

/** Opens a channel's viewer from the Explorer. */
export async function showChannel(page, channel) {
  await panel(page, 'Explorer').getByTitle(`Open ${channel}`, { exact: true }).click();
  return panel(page, channel);
}

export async function runCommand(page, title) {
  await page.getByRole('button', { name: /^Commands/ }).click();
  await page.getByRole('option', { name: title }).click();
}

export async function dial(page, url, token = '') {
  await page.getByLabel('Address').fill(url);
  await page.getByLabel('Token', { exact: true }).fill(token);
  await page.getByRole('button', { name: /^(Connect|Try again)$/ }).click();
}

export async function openAsAgent(page) {
  await page.getByRole('radio', { name: 'Agent' }).click();
  await page.getByRole('button', { name: /^Open as agent/ }).click();
  await expect(page.getByText(/^You control/)).toBeVisible();
}

/**
 * Presses Send once the window has been drawing steadily. Software WebGL can stall it for longer than the 500 ms
 * that awp-sim allows a basis, and the world would then rightly refuse the action.
 */
export async function send(page, type) {
  const button = page.getByRole('button', { name: `Send ${type}` });
  await expect(button).toBeEnabled();
  await button.evaluate(async (element) => {
    for (let steadyMs = 0; steadyMs < 300;) {
      const startMs = performance.now();
      await new Promise((resolve) => setTimeout(resolve, 20));
      const tookMs = performance.now() - startMs;
      steadyMs = tookMs < 150 ? steadyMs + tookMs : 0;
    }
    element.click();
  });
}

export async function sendPose(page, type, [x, y, z]) {
  const chooser = page.getByLabel('Action type');
  if ((await chooser.inputValue()) !== type) await chooser.selectOption(type);
  for (const [axis, value] of Object.entries({ x, y, z }))
    await page.getByLabel(`pose.p_m ${axis}`).fill(String(value));
  await send(page, type);
}

export const newestAction = (page) => page.locator('.action-card').first();
export const newestState = (page) => newestAction(page).locator('.action-summary');
