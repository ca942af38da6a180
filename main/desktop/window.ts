import { fileURLToPath } from 'node:url';
import { BrowserWindow, nativeTheme, shell, type MessagePortMain } from 'electron';
import { DESKTOP_CHANNELS, type MenuCommand, type PathPurpose } from '#shared/api/desktop.ts';
import { choosePaths } from './dialogs.ts';
import { setMenu } from './menu.ts';
import { PAGE_URL } from './page-protocol.ts';

/** Opens the studio's window. It can show our page and nothing else, so whatever it sends comes from that page. */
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
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
    },
  });
  const page = window.webContents;
  page.setWindowOpenHandler(() => ({ action: 'deny' }));
  page.on('will-navigate', (event) => event.preventDefault());
  page.session.setPermissionRequestHandler((_, permission, grant) =>
    grant(permission === 'clipboard-sanitized-write'),
  );
  page.on('render-process-gone', (_, { reason }) => {
    if (reason !== 'clean-exit') page.reload();
  });

  page.ipc.on(DESKTOP_CHANNELS.enginePort, () => {
    void connectEngine().then((port) => page.postMessage(DESKTOP_CHANNELS.enginePort, null, [port]));
  });
  page.ipc.on(DESKTOP_CHANNELS.setMenu, (_, commands: MenuCommand[]) => {
    setMenu(commands, (id) => page.send(DESKTOP_CHANNELS.menuCommand, id));
  });
  page.ipc.handle(DESKTOP_CHANNELS.choosePaths, (_, purpose: PathPurpose, suggestion?: string) =>
    choosePaths(window, purpose, suggestion),
  );
  page.ipc.on(DESKTOP_CHANNELS.showInFolder, (_, path: string) => shell.showItemInFolder(path));

  void window.loadURL(PAGE_URL);
  return window;
}
