import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { app, BrowserWindow, nativeImage, nativeTheme, screen, shell, type MessagePortMain } from 'electron';
import { DESKTOP_CHANNELS } from '#shared/api/desktop.ts';
import { PRODUCT_TITLE } from '#shared/base/product.ts';
import { choosePaths } from './dialogs.ts';
import { servePageCall } from './ipc.ts';
import { PAGE_URL } from './page-protocol.ts';
import { fitInto, readPlace, savePlace } from './window-place.ts';

const FIRST_SIZE = { width: 1480, height: 920 };
const SETTLE_MS = 300;

/** The monitor that the window was left on may have gone, or shrunk. */
function boundsOnScreen(saved: Electron.Rectangle | undefined): Electron.Rectangle {
  if (saved) return fitInto(screen.getDisplayMatching(saved).workArea, saved);
  const area = screen.getPrimaryDisplay().workArea;
  const x = area.x + Math.round((area.width - FIRST_SIZE.width) / 2);
  const y = area.y + Math.round((area.height - FIRST_SIZE.height) / 2);
  return fitInto(area, { x, y, ...FIRST_SIZE });
}

/** `getNormalBounds` is wrong once an X11 window manager has maximized the window, so its moves are followed. */
function rememberPlace(window: BrowserWindow, file: string, bounds: Electron.Rectangle): void {
  const noteBounds = () => {
    if (!window.isDestroyed() && window.isNormal()) bounds = window.getBounds();
  };
  const settling = setTimeout(noteBounds, SETTLE_MS);
  window.on('move', () => settling.refresh()).on('resize', () => settling.refresh());
  window.on('close', () => {
    noteBounds();
    try {
      savePlace(file, { bounds, isMaximized: window.isMaximized() });
    } catch {
      // A full disk must not keep the window from closing.
    }
  });
}

/** Opens the studio's window where it was left. `icon` is a data URL. */
export function openWindow(
  { home, icon, preload }: { home: string; icon: string; preload: URL },
  connectEngine: () => Promise<MessagePortMain>,
): BrowserWindow {
  const placeFile = join(home, 'window.json');
  const place = readPlace(placeFile);
  const bounds = boundsOnScreen(place?.bounds);
  const window = new BrowserWindow({
    ...bounds,
    title: PRODUCT_TITLE,
    // X11 drops a large icon.
    icon: nativeImage.createFromDataURL(icon).resize({ width: 128 }),
    minWidth: 960,
    minHeight: 600,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#0e1013' : '#eceef1',
    webPreferences: {
      preload: fileURLToPath(preload),
      devTools: !app.isPackaged,
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
      // Live views make garbage fast, and V8 would let it grow to hundreds of megabytes between collections.
      additionalArguments: ['--js-flags=--heap-growing-percent=50'],
    },
  });
  if (place?.isMaximized) window.maximize();
  rememberPlace(window, placeFile, bounds);

  const page = window.webContents;
  servePageCall(page, 'enginePort', () => {
    void connectEngine().then((port) => {
      if (!page.isDestroyed()) page.postMessage(DESKTOP_CHANNELS.enginePort, null, [port]);
    });
  });
  servePageCall(page, 'choosePaths', (purpose, suggestion) => choosePaths(window, purpose, suggestion));
  servePageCall(page, 'showInFolder', (path) => shell.showItemInFolder(path));

  void window.loadURL(PAGE_URL);
  return window;
}

/** Brings the window to the front, and runs one of the page's commands if given. */
export function raise(window: BrowserWindow, command?: string): void {
  if (window.isDestroyed()) return;
  if (window.isMinimized()) window.restore();
  window.show();
  if (command) window.webContents.send(DESKTOP_CHANNELS.menuCommand, command);
}
