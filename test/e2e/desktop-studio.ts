// Starts the desktop app for a test, or lends it one that an earlier test has finished with.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { _electron, expect } from '@playwright/test';
import { denyWebGl, ELECTRON_FLAGS } from '../support/electron-flags.ts';
import { DIST } from '../support/environment.ts';
import { scratchFolder } from '../support/processes.ts';

const SIZE = [1480, 920];

const resize = (app, size) =>
  app.evaluate(({ BrowserWindow }, to) => BrowserWindow.getAllWindows()[0].setContentSize(...to), size);

const writeSettings = (home, theme, preferences) =>
  writeFileSync(
    join(home, 'settings.json'),
    JSON.stringify({ version: 1, theme, savedWorlds: [], preferences }),
  );

export async function launchStudio({
  launch = null,
  home = scratchFolder(),
  size = SIZE,
  flags = [],
  env = {},
  preferences = undefined,
} = {}) {
  if (preferences) writeSettings(home, 'dark', preferences);
  const app = await _electron.launch({
    executablePath: createRequire(import.meta.url)('electron'),
    args: [...ELECTRON_FLAGS, ...flags, join(DIST, 'node/desktop.js')],
    env: { ...process.env, AWP_STUDIO_HOME: home, AWP_STUDIO_LAUNCH: JSON.stringify(launch), ...env },
    colorScheme: 'dark',
  });
  const page = await app.firstWindow();
  page.setDefaultTimeout(20_000);
  if (size) await resize(app, size);
  return { app, page, home };
}

/** Agrees to cut off whatever is still on a tap. The test may have closed the app already. */
export async function quit({ app }) {
  const agree = ({ dialog }) => void (dialog.showMessageBox = async () => ({ response: 1 }));
  await app.evaluate(agree).catch(() => undefined);
  await app.close();
}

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

/** Closes every tab and empties the home, but for the approval history. Resolves with false if the app holds more than that can undo. */
async function reset({ page, home }) {
  if (page.isClosed()) return false;
  // A page that is still loading shows no tabs to close.
  await page.locator('.title-bar').waitFor();
  await page.evaluate(async () => {
    addEventListener('pagehide', () => sessionStorage.clear());
    for (let close; (close = document.querySelector('.world-tab > :last-child'));) {
      (document.querySelector('[role="alertdialog"] .primary') ?? close).click();
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    // The engine would show a finished export's notice again, and the app would then have to be replaced.
    for (const dismiss of document.querySelectorAll('.toast > [aria-label="Dismiss"]')) dismiss.click();
  });
  for (const key of ['Space', 'Shift', 'Control']) await page.keyboard.up(key);
  await page.emulateMedia({ colorScheme: 'dark' });
  // The engine saves a closing tab's layout while the page loads.
  await page.reload();
  await expect.poll(() => isRecording(home), { intervals: [25] }).toBe(false);
  for (const name of ['recordings', 'markers', 'mappings.json'])
    rmSync(join(home, name), { recursive: true, force: true });
  writeSettings(home, 'system', {});
  await page.getByLabel('Address').waitFor();
  // Exports, reviews and approval duty belong to the engine, and outlast the page.
  return page.evaluate(
    () =>
      !document.querySelector('.toast') &&
      !/Approvals/.test(document.querySelector('.title-bar').textContent),
  );
}

/** One app for the tests of a worker, each of which finds it as if it had just started. */
export class SharedStudio {
  #held;

  async borrow({ launch, size = SIZE, preferences, draws3d }) {
    const { app, page, home } = (this.#held ??= await launchStudio({ size: null }));
    await resize(app, size);
    await page.getByLabel('Address').waitFor();
    if (!draws3d) await page.evaluate(denyWebGl);
    if (preferences) {
      // The theme shows when the studio has taken up the file.
      await page.locator('html[data-theme="system"]').waitFor();
      writeSettings(home, 'dark', preferences);
      await page.locator('html[data-theme="dark"]').waitFor();
    }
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
    if (this.#held && !(await reset(this.#held))) await this.close();
  }

  async close() {
    if (this.#held) await quit(this.#held);
    this.#held = undefined;
  }
}
