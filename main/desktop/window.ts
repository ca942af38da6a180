import { fileURLToPath } from 'node:url';
import { app, BrowserWindow, nativeTheme, shell, type MessagePortMain } from 'electron';
import { DESKTOP_CHANNELS } from '#shared/api/desktop.ts';
import { choosePaths } from './dialogs.ts';
import { servePageCall } from './ipc.ts';
import { setMenu } from './menu.ts';
import { PAGE_URL } from './page-protocol.ts';

/** Opens the studio's window. */
export function openWindow(preload: URL, connectEngine: () => Promise<MessagePortMain>): BrowserWindow {
  const window = new BrowserWindow({
    title: 'AWP Studio',
    width: 1480,
    height: 920,
    minWidth: 960,
    minHeight: 600,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#0e1013' : '#eceef1',
    webPreferences: {
      preload: fileURLToPath(preload),
      devTools: !app.isPackaged,
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
    },
  });
  const page = window.webContents;
  servePageCall(page, 'enginePort', () => {
    void connectEngine().then((port) => {
      if (!page.isDestroyed()) page.postMessage(DESKTOP_CHANNELS.enginePort, null, [port]);
    });
  });
  servePageCall(page, 'setMenu', (commands) =>
    setMenu(commands, (id) => page.send(DESKTOP_CHANNELS.menuCommand, id)),
  );
  servePageCall(page, 'choosePaths', (purpose, suggestion) => choosePaths(window, purpose, suggestion));
  servePageCall(page, 'showInFolder', (path) => shell.showItemInFolder(path));

  void window.loadURL(PAGE_URL);
  return window;
}
