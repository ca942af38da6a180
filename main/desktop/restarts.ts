// Brings back a dead or hung engine, or a dead page.
import { app, dialog, type BrowserWindow } from 'electron';
import type { OpenPaths } from '../studio/core/platform.ts';
import type { Launch } from '../studio/launch.ts';
import { countCrashes, CRASH_LOOP } from './crash-count.ts';
import type { EngineProcess } from './engine-process.ts';
import { watchForHang } from './hang-watch.ts';

async function askToRetry(window: BrowserWindow, message: string, detail: string): Promise<boolean> {
  const buttons = ['Try again', 'Quit'];
  const { response } = await dialog.showMessageBox(window, { type: 'error', message, detail, buttons });
  if (response === 1) app.quit();
  return response === 0;
}

/** The engine goes on recording meanwhile, and cancels the page's actions when its lease lapses. */
export function reloadAfterCrash(window: BrowserWindow): void {
  const noteCrash = countCrashes();
  const reload = async () => {
    const detail = 'Recording goes on. Actions started from the window have been cancelled.';
    if (noteCrash() < CRASH_LOOP || (await askToRetry(window, 'The studio’s window keeps crashing.', detail)))
      if (!window.isDestroyed()) window.reload();
  };
  window.webContents.on('render-process-gone', (_, { reason }) => {
    // Reloading from within this event brings the main process down.
    if (reason !== 'clean-exit') setTimeout(() => void reload());
  });
}

/** Returns what to call when the engine has died. */
export function restartAfterCrash(window: BrowserWindow, start: (launch: Launch) => void) {
  const noteCrash = countCrashes();
  return async (open: OpenPaths): Promise<void> => {
    const crashes = noteCrash();
    const detail = 'Its sessions have ended, and each world stops its machines by its own watchdog.';
    if (window.isDestroyed()) return;
    if (crashes >= CRASH_LOOP && !(await askToRetry(window, 'The studio’s engine keeps stopping.', detail)))
      return;
    start({ crash: { open, isRepeat: crashes > 1 } });
    window.reload();
    // An approver who is looking elsewhere would believe that they are still on duty.
    if (!window.isFocused()) window.flashFrame(true);
  };
}

/** It looks only when someone is at the window to be asked, so that an idle studio runs no timer. */
export function offerRestartAfterHang(window: BrowserWindow, engine: () => EngineProcess): void {
  const check = watchForHang({
    ping: () => engine().ping(),
    kill: () => engine().kill(),
    async ask(signal) {
      if (window.isDestroyed()) return false;
      const { response } = await dialog.showMessageBox(window, {
        type: 'warning',
        message: 'The studio’s engine is not answering.',
        detail:
          'Nothing can be sent or cancelled meanwhile, and each world stops its machines by its own watchdog. A restart ends all sessions, taps and approval duty.',
        buttons: ['Wait', 'Restart the engine'],
        defaultId: 0,
        cancelId: 0,
        signal,
      });
      return response === 1;
    },
  });
  window.webContents.on('input-event', () => void check());
}
