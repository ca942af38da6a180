import { test as base, expect } from '@playwright/test';
import { startXvfb } from '../support/display.ts';
import { HAS_XVFB } from '../tiers/needs.js';
import { NO_WEBGL } from '../support/electron-flags.ts';
import { startSim } from '../support/processes.ts';
import { launchStudio, quit } from './desktop-studio.ts';
import { startScriptedWorld } from './scripted-world.ts';
import { SharedStudio } from './shared-studio.ts';

export { expect };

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
  draws3d: [false, { option: true }],
  /** Views that are redrawn at their full rate take up to a core, whatever the test does. */
  motion: ['reduce', { option: true }],
  /** Off for tests of how the app starts, and for those that break or replace a part of it. */
  sharesApp: [true, { option: true }],
  shared: [
    // oxlint-disable-next-line no-unused-vars -- naming the display makes it outlast the app
    async ({ display }, use) => {
      const shared = new SharedStudio();
      await use(shared);
      await shared.close();
    },
    { scope: 'worker' },
  ],
  studio: async ({ later, draws3d, motion, sharesApp, shared }, use, info) => {
    const errors = [];
    const pages = [];
    const noteError = (error) => errors.push(error);
    await use(async ({ launch, size, preferences, ...own } = {}) => {
      const isShared = sharesApp && size !== null && Object.keys(own).length === 0;
      const studio = await (isShared
        ? shared.borrow({ launch, size, preferences, draws3d, file: info.file })
        : launchStudio({ launch, size, preferences, flags: draws3d ? [] : NO_WEBGL, ...own }));
      await studio.page.emulateMedia({ reducedMotion: motion });
      pages.push(studio.page.on('pageerror', noteError));
      later(() => (isShared ? (studio.page.off('pageerror', noteError), shared.takeBack()) : quit(studio)));
      return studio;
    });
    const page = pages.findLast((candidate) => !candidate.isClosed());
    if (info.status !== info.expectedStatus)
      await page?.screenshot({ path: info.outputPath('failure.png'), timeout: 5000 });
    expect(errors).toEqual([]);
  },
  sim: ({ later }, use) =>
    use(async (...args) => {
      // A busy window may draw nothing for longer than the 500 ms that awp-sim allows a basis. Its 100 Hz only cost time.
      const sim = await startSim('--max-basis-age-ms', '10000', '--proprio-hz', '10', ...args);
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

export const chooseInMenu = (app, id) =>
  app.evaluate(({ Menu }, item) => Menu.getApplicationMenu().getMenuItemById(item).click(), id);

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

export const send = (page, type) => page.getByRole('button', { name: `Send ${type}` }).click();

export async function sendPose(page, type, [x, y, z]) {
  const chooser = page.getByLabel('Action type');
  if ((await chooser.inputValue()) !== type) await chooser.selectOption(type);
  for (const [axis, value] of Object.entries({ x, y, z }))
    await page.getByLabel(`pose.p_m ${axis}`).fill(String(value));
  await send(page, type);
}

export const newestAction = (page) => page.locator('.action-card').first();
export const newestState = (page) => newestAction(page).locator('.action-summary');
