// Starts the desktop app for a test, or lends it one that an earlier test has finished with.
import { rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { _electron, expect } from '@playwright/test';
import { ELECTRON_FLAGS } from '../support/electron-flags.ts';
import { DIST } from '../support/environment.ts';
import { scratchFolder } from '../support/processes.ts';

const NO_WEBGL = ['--disable-gpu', '--disable-software-rasterizer'];

export async function launchStudio({
  launch = null,
  home = scratchFolder(),
  size = [1480, 920],
  flags = [],
  env = {},
  draws3d,
}) {
  const app = await _electron.launch({
    executablePath: createRequire(import.meta.url)('electron'),
    args: [...ELECTRON_FLAGS, ...(draws3d ? [] : NO_WEBGL), ...flags, join(DIST, 'node/desktop.js')],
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
export async function quit({ app }) {
  const agree = ({ dialog }) => void (dialog.showMessageBox = async () => ({ response: 1 }));
  await app.evaluate(agree).catch(() => undefined);
  await app.close();
}

/** Closes every tab, forgets the settings and the library, and loads the page afresh. */
async function reset({ page, home }) {
  await page.evaluate(async () => {
    addEventListener('pagehide', () => sessionStorage.clear());
    for (let close; (close = document.querySelector('.world-tab > :last-child'));) {
      (document.querySelector('[role="alertdialog"] .primary') ?? close).click();
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  });
  await page.reload();
  await expect(page.getByRole('region', { name: 'Library' })).toBeVisible();
  const settings = { version: 1, theme: 'system', savedWorlds: [], preferences: {} };
  writeFileSync(join(home, 'settings.json'), JSON.stringify(settings));
  for (const folder of ['recordings', 'markers'])
    rmSync(join(home, folder), { recursive: true, force: true, maxRetries: 3 });
  await expect(page.locator('.saved-world:not(.library-entry)')).toHaveCount(0);
}

/** One app for the tests of a file, each of which finds it as if it had just started. */
export class SharedStudio {
  #held;

  async borrow(file, { launch, draws3d }) {
    if (this.#held?.file !== file) await this.close();
    if (!this.#held) return (this.#held = { file, ...(await launchStudio({ launch, draws3d })) });
    await reset(this.#held);
    // As a later start of the app would hand it over.
    if (launch)
      await this.#held.app.evaluate(({ app }, data) => void app.emit('second-instance', {}, [], '', data), {
        launch: Buffer.from(JSON.stringify(launch)).toString('base64url'),
      });
    return this.#held;
  }

  async close() {
    if (this.#held) await quit(this.#held);
    this.#held = undefined;
  }
}
