// Electron's main process.
import { join } from 'node:path';
import { app, dialog } from 'electron';
import { serveAttention } from '#main/desktop/attention.ts';
import { EngineProcess } from '#main/desktop/engine-process.ts';
import { declarePageScheme, servePage } from '#main/desktop/page-protocol.ts';
import { guardQuit } from '#main/desktop/quit-guard.ts';
import { openWindow } from '#main/desktop/window.ts';
import type { Launch } from '#main/engine/engine.ts';
import { studioHome } from '#main/engine/home.ts';
import { ENTRIES, LAUNCH_VARIABLE } from './entries.ts';

const launch = (JSON.parse(process.env[LAUNCH_VARIABLE] ?? 'null') ?? undefined) as Launch;
// It may hold a token, which no child process needs.
Reflect.deleteProperty(process.env, LAUNCH_VARIABLE);

app.setName('AWP Studio');
app.setPath('userData', join(studioHome(), 'electron'));
// With no usable GPU, WebGL then runs in software. Chromium calls that unsafe for shaders from strangers; ours are our own.
app.commandLine.appendSwitch('enable-unsafe-swiftshader');
declarePageScheme();

void app.whenReady().then(() => {
  servePage(ENTRIES.page);
  let engine = new EngineProcess(ENTRIES, launch, restart);
  const window = openWindow(ENTRIES.preload, () => engine.connectWindow());
  serveAttention(window);
  guardQuit(window, () => engine.tappedAgents());

  function restart(): void {
    const message = 'The studio’s engine stopped unexpectedly.';
    const detail = 'Its sessions have ended; each world stops its machines by its own watchdog.';
    void dialog
      .showMessageBox(window, { type: 'error', message, detail, buttons: ['Restart', 'Quit'] })
      .then(({ response }) => {
        if (response === 1) {
          app.exit(1);
          return;
        }
        engine = new EngineProcess(ENTRIES, undefined, restart);
        window.reload();
      });
  }

  app.on('window-all-closed', () => app.quit());
  app.once('will-quit', (event) => {
    event.preventDefault();
    void engine.close().finally(() => app.exit());
  });
});
