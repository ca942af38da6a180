import { Menu, type MenuItemConstructorOptions } from 'electron';
import type { MenuCommand } from '#shared/api/desktop.ts';

const SEPARATOR = { type: 'separator' } as const;
const isMac = process.platform === 'darwin';

/** What the system adds to a menu of ours. */
const SYSTEM_ITEMS: Record<string, MenuItemConstructorOptions[] | undefined> = {
  World: isMac ? [] : [SEPARATOR, { role: 'quit' }],
  View: [
    SEPARATOR,
    { role: 'zoomIn' },
    { role: 'zoomOut' },
    { role: 'resetZoom' },
    { role: 'togglefullscreen' },
  ],
};

/** Builds the native menu from the window's command registry. */
export function setMenu(commands: MenuCommand[], run: (id: string) => void): void {
  const toItem = ({
    id,
    title,
    shortcut,
    isEnabled,
    isChecked,
  }: MenuCommand): MenuItemConstructorOptions => ({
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
  const menus = [...new Set(commands.map(({ menu }) => menu))].map((label) => ({
    label,
    submenu: [...commands.filter(({ menu }) => menu === label).map(toItem), ...(SYSTEM_ITEMS[label] ?? [])],
  }));
  const appMenu: MenuItemConstructorOptions[] = isMac ? [{ role: 'appMenu' }] : [];
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([...appMenu, ...menus.slice(0, 1), { role: 'editMenu' }, ...menus.slice(1)]),
  );
}
