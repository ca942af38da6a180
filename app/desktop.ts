// Electron's main process.
import { app, dialog, session } from 'electron';
import type { AppLog } from '#main/desktop/app-log.ts';
import { serveAttention } from '#main/desktop/attention.ts';
import { confineContents, confineSession } from '#main/desktop/confinement.ts';
import { serveDevPage } from '#main/desktop/dev-page.ts';
import { logFaults, serveDiagnostics } from '#main/desktop/diagnostics.ts';
import { EngineProcess } from '#main/desktop/engine-process.ts';
import { claimHome, ownArguments, queueLaterOpens } from '#main/desktop/instance.ts';
import { serveMenu } from '#main/desktop/menu.ts';
import { declarePageScheme, servePage } from '#main/desktop/page-protocol.ts';
import { guardQuit } from '#main/desktop/quit-guard.ts';
import { offerRestartAfterHang, reloadAfterCrash, restartAfterCrash } from '#main/desktop/restarts.ts';
import { openWindow, raise } from '#main/desktop/window.ts';
import type { Launch } from '#main/studio/launch.ts';
import { studioHome } from '#main/system/home.ts';
import { messageOf } from '#shared/base/problem.ts';
import { PRODUCT_TITLE } from '#shared/base/product.ts';
import icon from '../assets/icon.png?inline';
import { runAppArguments } from './commands/app-arguments.ts';
import { EXIT_COULD_NOT_RUN } from './commands/conventions.ts';
import { ENTRIES, LAUNCH_VARIABLE } from './commands/entries.ts';

/** Set when building, and only by `npm run dev`: no other build holds the code that it guards. */
declare const DEV_SERVER: string | undefined;

const onLaterOpen = queueLaterOpens();
const handed = process.env[LAUNCH_VARIABLE];
// Electron waits for this module before it starts Chromium, so `mcp` needs no display and takes no lock.
const launch = handed ? { ...(JSON.parse(handed) as Launch) } : await runAppArguments(ownArguments());
// Quitting in order would start Chromium, which crashes if there is no display.
if (!launch) process.exit(process.exitCode);
// These may hold a token, which no child process needs.
for (const name of [LAUNCH_VARIABLE, 'AWP_TOKEN', 'AWP_APPROVER_TOKEN'])
  Reflect.deleteProperty(process.env, name);

const home = studioHome();
app.setName(PRODUCT_TITLE);

function start(log: AppLog): void {
  const startEngine = (opens: Launch) => new EngineProcess(ENTRIES, opens, log, (open) => void restart(open));
  let engine = startEngine(launch);

  confineSession(session.defaultSession);
  if (DEV_SERVER) serveDevPage(DEV_SERVER);
  else servePage(ENTRIES.page);
  const window = openWindow({ home, icon, preload: ENTRIES.preload }, () => engine.connectWindow());
  // The command that started the app serves a browser instead if this never comes.
  window.webContents.once('did-finish-load', () => process.send?.('shown', () => undefined));
  const restart = restartAfterCrash(window, (opens) => (engine = startEngine(opens)));
  offerRestartAfterHang(window, () => engine);
  reloadAfterCrash(window);
  serveMenu(window, log.path);
  serveDiagnostics(window, log);
  serveAttention(window);
  guardQuit(window, () => engine.tappedAgents());
  onLaterOpen((opens) => {
    raise(window);
    void engine.open(opens).then((source) => source && raise(window, `show-${source}`));
  });

  app.on('window-all-closed', () => app.quit());
  app.once('will-quit', (event) => {
    event.preventDefault();
    // Closing sessions takes a while, and what is opened meanwhile needs a studio of its own.
    app.releaseSingleInstanceLock();
    void engine.close().finally(() => app.exit());
  });
}

async function becomeTheStudio(): Promise<void> {
  // Its library loads `tls`, which reads certificates on a thread that can abort an early exit.
  const { AppLog } = await import('#main/desktop/app-log.ts');
  const log = new AppLog(home);
  logFaults(log);
  // With no usable GPU, WebGL then runs in software. Chromium calls that unsafe for shaders from strangers; ours are our own.
  app.commandLine.appendSwitch('enable-unsafe-swiftshader');
  declarePageScheme();
  confineContents();

  app
    .whenReady()
    .then(() => start(log))
    .catch((error: unknown) => {
      log.error('Could not start:', error);
      dialog.showErrorBox(`${PRODUCT_TITLE} could not start`, messageOf(error));
      app.exit(EXIT_COULD_NOT_RUN);
    });
}

try {
  if (claimHome(home, launch)) {
    await becomeTheStudio();
  } else {
    console.error('Handed to the studio that is already running.');
    // An exit that does not wait for the threads that are starting can abort.
    app.quit();
  }
} catch (error) {
  console.error(messageOf(error));
  // A browser would be no answer to that.
  process.send?.('refused', () => undefined);
  void app.whenReady().then(() => app.exit(EXIT_COULD_NOT_RUN));
}
