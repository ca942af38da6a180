// Electron's main process.
import { app, session } from 'electron';
import { serveAttention } from '#main/desktop/attention.ts';
import { confineContents, confineSession } from '#main/desktop/confinement.ts';
import { EngineProcess } from '#main/desktop/engine-process.ts';
import { mcpArguments } from '#main/desktop/own-command.ts';
import { declarePageScheme, servePage } from '#main/desktop/page-protocol.ts';
import { claimProfile } from '#main/desktop/profile.ts';
import { guardQuit } from '#main/desktop/quit-guard.ts';
import { reloadAfterCrash, restartAfterCrash } from '#main/desktop/restarts.ts';
import { openWindow } from '#main/desktop/window.ts';
import type { Launch } from '#main/engine/engine.ts';
import { studioHome } from '#main/engine/home.ts';
import { ENTRIES, LAUNCH_VARIABLE } from './entries.ts';

const mcp = mcpArguments();
// Electron waits for this module before it starts Chromium, so the bridge needs no display and takes no profile.
if (mcp) process.exit(await (await import('./commands/desktop-mcp.ts')).runMcp(mcp));

const launch = (JSON.parse(process.env[LAUNCH_VARIABLE] ?? 'null') ?? undefined) as Launch;
// It may hold a token, which no child process needs.
Reflect.deleteProperty(process.env, LAUNCH_VARIABLE);

app.setName('AWP Studio');
app.setPath('userData', claimProfile(studioHome()));
// With no usable GPU, WebGL then runs in software. Chromium calls that unsafe for shaders from strangers; ours are our own.
app.commandLine.appendSwitch('enable-unsafe-swiftshader');
declarePageScheme();
confineContents();

void app.whenReady().then(() => {
  const startEngine = (opens: Launch) => new EngineProcess(ENTRIES, opens, (open) => void restart(open));
  let engine = startEngine(launch);

  confineSession(session.defaultSession);
  servePage(ENTRIES.page);
  const window = openWindow(ENTRIES.preload, () => engine.connectWindow());
  const restart = restartAfterCrash(window, (opens) => (engine = startEngine(opens)));
  reloadAfterCrash(window);
  serveAttention(window);
  guardQuit(window, () => engine.tappedAgents());

  app.on('window-all-closed', () => app.quit());
  app.once('will-quit', (event) => {
    event.preventDefault();
    void engine.close().finally(() => app.exit());
  });
});
