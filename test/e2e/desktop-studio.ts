// Starts and ends the desktop app.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { _electron } from '@playwright/test';
import writeFileAtomic from 'write-file-atomic';
import { withLock } from '#main/system/file-lock.ts';
import { ELECTRON_FLAGS } from '../support/electron-flags.ts';
import { DIST } from '../support/environment.ts';
import { scratchFolder } from '../support/processes.ts';

export const resize = (app, size = [1480, 920]) =>
  app.evaluate(({ BrowserWindow }, to) => BrowserWindow.getAllWindows()[0].setContentSize(...to), size);

/** As another studio on that home would, so that a running one neither reads half of it nor saves over it. */
export function writeSettings(home, theme, preferences) {
  const path = join(home, 'settings.json');
  const text = JSON.stringify({ version: 1, theme, savedWorlds: [], preferences });
  return withLock(path, () => writeFileAtomic(path, text, { fsync: false }));
}

export async function launchStudio({
  launch = null,
  home = scratchFolder(),
  size = undefined,
  flags = [],
  env = {},
  preferences = undefined,
} = {}) {
  if (preferences) await writeSettings(home, 'dark', preferences);
  const app = await _electron.launch({
    executablePath: createRequire(import.meta.url)('electron'),
    args: [...ELECTRON_FLAGS, ...flags, join(DIST, 'node/desktop.js')],
    env: { ...process.env, AWP_STUDIO_HOME: home, AWP_STUDIO_LAUNCH: JSON.stringify(launch), ...env },
    colorScheme: 'dark',
  });
  const page = await app.firstWindow();
  page.setDefaultTimeout(20_000);
  if (size !== null) await resize(app, size);
  return { app, page, home };
}

/** Agrees to cut off whatever is still on a tap. The test may have closed the app already. */
export async function quit({ app }) {
  const agree = ({ dialog }) => void (dialog.showMessageBox = async () => ({ response: 1 }));
  await app.evaluate(agree).catch(() => undefined);
  await app.close();
}
