// Lends a test the app that an earlier one has finished with.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { denyWebGl } from '../support/electron-flags.ts';
import { launchStudio, quit, resize, writeSettings } from './desktop-studio.ts';

/** A recording's summary names its writer until it has ended. One that comes or goes meanwhile is not at rest either. */
function isRecording(home) {
  const folder = join(home, 'recordings');
  try {
    const summaryOf = (id) => JSON.parse(readFileSync(join(folder, id, 'summary.json'), 'utf8'));
    return readdirSync(folder).some((id) => !id.startsWith('.') && summaryOf(id).writer);
  } catch {
    return existsSync(folder);
  }
}

/** Runs in the page. */
async function closeEverything() {
  for (let close; (close = document.querySelector('.world-tab > :last-child'));) {
    (document.querySelector('[role="alertdialog"] .primary') ?? close).click();
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  // The engine would show a finished export's notice again, and the app would then have to be replaced.
  for (const dismiss of document.querySelectorAll('.toast > [aria-label="Dismiss"]')) dismiss.click();
}

/** Runs in the page. */
const looksAsAtStart = () =>
  document.querySelector('.ways [aria-selected="true"]')?.textContent === 'Connect to a world' &&
  document.querySelector('.ways input').value === '' &&
  !document.querySelector('.toast, [role$="dialog"], [role="menu"]') &&
  !/Approvals/.test(document.querySelector('.title-bar').textContent) &&
  !Object.hasOwn(navigator, 'getGamepads');

async function reload(page) {
  await page.evaluate(() => addEventListener('pagehide', () => sessionStorage.clear()));
  await page.reload();
  await page.getByLabel('Address').waitFor();
}

/** The theme shows when the studio has taken up the file, which it does after saving what it had. */
async function replaceSettings({ page, home }, theme, preferences) {
  await writeSettings(home, theme, preferences);
  await page.waitForFunction((wanted) => document.documentElement.dataset.theme === wanted, theme);
}

/**
 * One app for the tests of a worker. The tests of a file also share its page, which saves each a fifth of its time.
 * They run in a fixed order, so no test depends on which file its worker had before.
 */
export class SharedStudio {
  #held;
  /** The file that has used the page since it was loaded, and whether with WebGL. */
  #pageUser;

  async borrow({ launch, size, preferences = {}, draws3d, file }) {
    const { app, page } = (this.#held ??= await launchStudio({ size: null, preferences: {} }));
    const user = `${file} ${draws3d}`;
    await resize(app, size);
    await ((this.#pageUser ?? user) === user ? page.getByLabel('Address').waitFor() : reload(page));
    if (!draws3d) await page.evaluate(denyWebGl);
    this.#pageUser = user;
    await replaceSettings(this.#held, 'system', preferences);
    // As a later start of the app would hand it over.
    const handed = { launch: Buffer.from(JSON.stringify(launch ?? {})).toString('base64url') };
    if (launch)
      await app.evaluate(
        (electron, data) => void electron.app.emit('second-instance', {}, [], '', data),
        handed,
      );
    return this.#held;
  }

  /** A world that was left open would go on costing the tests that follow. */
  async takeBack() {
    if (this.#held && !(await this.#reset())) await this.close();
  }

  async close() {
    if (this.#held) await quit(this.#held);
    this.#held = this.#pageUser = undefined;
  }

  /** Closes every tab and empties the home, but for the approval history. Resolves with false if the app holds more than that can undo. */
  async #reset() {
    const { page, home } = this.#held;
    if (page.isClosed()) return false;
    // A page that is still loading shows no tabs to close.
    await page.locator('.title-bar').waitFor();
    await page.evaluate(closeEverything);
    for (const key of ['Space', 'Shift', 'Control']) await page.keyboard.up(key);
    await page.emulateMedia({ colorScheme: 'dark' });
    await expect.poll(() => isRecording(home), { intervals: [25] }).toBe(false);
    for (const name of ['recordings', 'markers', 'mappings.json'])
      rmSync(join(home, name), { recursive: true, force: true });
    await replaceSettings(this.#held, 'dark', {});
    if (await page.evaluate(looksAsAtStart)) return true;
    await reload(page);
    this.#pageUser = undefined;
    // Exports, reviews and approval duty belong to the engine, and outlast the page.
    return page.evaluate(looksAsAtStart);
  }
}
