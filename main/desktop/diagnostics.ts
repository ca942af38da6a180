// What the app says of itself when something has gone wrong.
import { arch, availableParallelism, release, totalmem, type } from 'node:os';
import { app, clipboard, type BrowserWindow } from 'electron';
import { formatBytes } from '#shared/base/format.ts';
import { PRODUCT, PRODUCT_TITLE } from '#shared/base/product.ts';
import type { AppLog } from './app-log.ts';
import { servePageCall } from './ipc.ts';

const LOG_VERSION = 1;
const TAIL_LINES = 60;

function describeSystem(): string[] {
  const { electron, chrome, node } = process.versions;
  return [
    `Electron ${electron}, Chromium ${chrome}, Node ${node}, ${app.isPackaged ? 'packaged' : 'not packaged'}`,
    `${type()} ${release()} ${arch()}, ${availableParallelism()} cores, ${formatBytes(totalmem())}`,
  ];
}

/** Logs the start, the end, and the faults of every process. Must run before the first window is made. */
export function logFaults(log: AppLog): void {
  log.info(
    `Started ${PRODUCT_TITLE} ${PRODUCT.version}, log version ${LOG_VERSION};`,
    describeSystem().join('; '),
  );
  // A terminal that has gone fails every write, and each failure would be written to it again.
  process.stderr.on('error', () => undefined);
  // This replaces Electron's dialog, which would block the process and show the error uncensored.
  process.on('uncaughtException', (error) => log.error('main:', error));
  process.on('unhandledRejection', (error) => log.error('main:', error));
  app.on('will-quit', () => log.info('Quitting'));
  app.on('render-process-gone', (_event, _page, { reason, exitCode }) =>
    log.error(`The window’s process ended: ${reason}, code ${exitCode}`),
  );
  app.on('child-process-gone', (_, { type, reason, exitCode }) => {
    if (type === 'GPU') log.error(`The GPU process ended: ${reason}, code ${exitCode}`);
  });
  app.on('web-contents-created', (_, page) =>
    page.on('console-message', ({ level, message, sourceId, lineNumber }) => {
      if (level === 'error') log.error(`window: ${message} (${sourceId}:${lineNumber})`);
    }),
  );
}

/** Completes the page's report, censors it and copies it. */
export function serveDiagnostics(window: BrowserWindow, log: AppLog): void {
  servePageCall(window.webContents, 'copyDiagnostics', (report) => {
    const { gpu_compositing, rasterization, webgl } = app.getGPUFeatureStatus();
    const gpu = `GPU: compositing ${gpu_compositing}, rasterization ${rasterization}, WebGL ${webgl}`;
    const lines = [report, gpu, ...describeSystem(), '', log.tail(TAIL_LINES)];
    return clipboard.writeText(log.censor(lines.join('\n')));
  });
}
