// The desktop app, reached through Node's inspector alone. Playwright would make its page believe that it is always visible.
import { spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { ELECTRON_FLAGS } from '../support/electron-flags.ts';
import { DIST } from '../support/environment.ts';

const LONGEST_ANSWER_MS = 60_000;

export async function startDesktop(home, launch) {
  const electron = createRequire(import.meta.url)('electron');
  const child = spawn(electron, ['--inspect=0', ...ELECTRON_FLAGS, join(DIST, 'node/desktop.js')], {
    env: { ...process.env, AWP_STUDIO_HOME: home, AWP_STUDIO_LAUNCH: JSON.stringify(launch) },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const ended = once(child, 'exit');
  const inspectorUrl = await new Promise((resolve, reject) => {
    let log = '';
    child.stderr.on('data', (text) => {
      log = `${log}${text}`.slice(-10_000);
      const [, url] = /Debugger listening on (\S+)\s/.exec(log) ?? [];
      if (url) resolve(url);
    });
    ended.then(() => reject(new Error(`Electron ended at once:\n${log}`)), reject);
  });
  // Asking for Electron's module before the app has begun to run would spoil it.
  while (!existsSync(join(home, 'electron')) && child.exitCode === null && !child.signalCode) await sleep(50);
  const inspector = new WebSocket(inspectorUrl);
  await once(inspector, 'open');

  let calls = 0;
  /** Runs a function of the window in the main process. Resolves with nothing until there is a window. */
  async function inMain(work, argument) {
    const id = ++calls;
    const windows = `require('electron').BrowserWindow.getAllWindows()`;
    const expression = `${windows}.map((window) => (${work})(window, ${JSON.stringify(argument)}))[0]`;
    const params = { expression, includeCommandLineAPI: true, awaitPromise: true, returnByValue: true };
    inspector.send(JSON.stringify({ id, method: 'Runtime.evaluate', params }));
    for await (const [text] of on(inspector, 'message', { signal: AbortSignal.timeout(LONGEST_ANSWER_MS) })) {
      const { id: answered, result, error } = JSON.parse(text);
      if (answered !== id) continue;
      if (error || result.exceptionDetails) throw new Error(error?.message ?? result.result.description);
      return result.result.value;
    }
  }

  return {
    pid: child.pid,
    inMain,
    inPage: (work, argument) =>
      inMain(
        (window, code) => window.webContents.executeJavaScript(code),
        `(${work})(${JSON.stringify(argument)})`,
      ),
    /** Closes its session and its recording first. */
    async quit() {
      inspector.close();
      child.kill('SIGTERM');
      await ended;
    },
  };
}
