// The native menu: the page's commands, and around them what each system's users expect.
import { app, Menu, shell, type BrowserWindow, type MenuItemConstructorOptions as Item } from 'electron';
import { DESKTOP_CHANNELS, type MenuCommand } from '#shared/api/desktop.ts';
import { PRODUCT, PRODUCT_TITLE } from '#shared/base/product.ts';
import { servePageCall } from './ipc.ts';

const SEPARATOR = { type: 'separator' } as const;
const isMac = process.platform === 'darwin';

const distinct = (names: string[]) => [...new Set(names)];
const joined = (...groups: Item[][]) =>
  groups
    .filter((group) => group.length > 0)
    .flatMap((group, index) => (index ? [SEPARATOR, ...group] : group));

/** These work without the page, and so also when it is what has failed. */
const systemItems = (logPath: string): Record<string, Item[] | undefined> => ({
  File: [{ role: isMac ? 'close' : 'quit' }],
  View: [
    { role: 'zoomIn', accelerator: 'CmdOrCtrl+=' },
    { role: 'zoomOut' },
    { role: 'resetZoom' },
    { role: 'togglefullscreen' },
    ...(app.isPackaged ? [] : [{ role: 'toggleDevTools' } as const]),
  ],
  Help: [
    { id: 'show-log', label: 'Show the log', click: () => shell.showItemInFolder(logPath) },
    ...(isMac ? [] : [{ role: 'about', label: `About ${PRODUCT_TITLE}` } as const]),
  ],
});

function templateOf(commands: MenuCommand[], logPath: string, run: (id: string) => void): Item[] {
  const toItem = ({ id, title, shortcut, isEnabled, isChecked }: MenuCommand): Item => ({
    id,
    // A world's name may hold an ampersand, which a menu would take for a mnemonic.
    label: title.replaceAll('&', '&&'),
    type: isChecked === undefined ? 'normal' : 'checkbox',
    checked: isChecked,
    enabled: isEnabled,
    accelerator: shortcut,
    // The page handles its shortcuts itself, the same here as in a browser.
    registerAccelerator: false,
    click: () => run(id),
  });
  const menuOf = (label: string): Item => {
    const own = commands.filter(({ menu }) => menu === label);
    const items = own.flatMap((command): Item[] => {
      if (command.submenu === undefined) return [toItem(command)];
      const siblings = own.filter(({ submenu }) => submenu === command.submenu);
      return command === siblings[0] ? [{ label: command.submenu, submenu: siblings.map(toItem) }] : [];
    });
    return { label, submenu: joined(items, systemItems(logPath)[label] ?? []) };
  };
  const between = distinct(['View', ...commands.map(({ menu }) => menu)]).filter(
    (label) => label !== 'File' && label !== 'Help',
  );
  const onMac = (role: Item['role']): Item[] => (isMac ? [{ role }] : []);
  return [
    ...onMac('appMenu'),
    menuOf('File'),
    { role: 'editMenu' },
    ...between.map(menuOf),
    ...onMac('windowMenu'),
    { ...menuOf('Help'), role: 'help' },
  ];
}

export function serveMenu({ webContents: page }: BrowserWindow, logPath: string): void {
  // The clipboard and file choosers need a user's gesture in the page, and a click in the menu is none until it is told.
  const run = (id: string) =>
    void Promise.allSettled([page.executeJavaScript('', true)]).then(() => {
      if (!page.isDestroyed()) page.send(DESKTOP_CHANNELS.menuCommand, id);
    });
  const setMenu = (commands: MenuCommand[]) =>
    Menu.setApplicationMenu(Menu.buildFromTemplate(templateOf(commands, logPath, run)));
  app.setAboutPanelOptions({
    applicationName: PRODUCT_TITLE,
    applicationVersion: PRODUCT.version,
    copyright: 'A studio for the Agent World Protocol. Licensed under Apache-2.0.',
  });
  setMenu([]);
  servePageCall(page, 'setMenu', setMenu);
}
