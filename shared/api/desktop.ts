// What the preload script adds to the page on the desktop. In a browser there is none of it.

export interface MenuCommand {
  id: string;
  menu: string;
  title: string;
  /** In Electron's spelling, such as `CmdOrCtrl+K`. */
  shortcut?: string;
  isEnabled: boolean;
  isChecked?: boolean;
}

export interface DesktopBridge {
  /** Asks for a port to the engine, which arrives as a window message of `ENGINE_PORT_MESSAGE`. */
  requestEnginePort(): void;
  setMenu(commands: MenuCommand[]): void;
  onMenuCommand(run: (id: string) => void): void;
  chooseCaFile(): Promise<string | undefined>;
}

export const ENGINE_PORT_MESSAGE = 'awp-studio:engine-port';

export const DESKTOP_CHANNELS = {
  enginePort: 'engine-port',
  setMenu: 'set-menu',
  menuCommand: 'menu-command',
  chooseCaFile: 'choose-ca-file',
} as const;
