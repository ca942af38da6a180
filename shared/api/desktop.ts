// What the preload script adds to the page on the desktop. In a browser there is none of it.

export interface MenuCommand {
  id: string;
  menu: string;
  /** Gathers commands under one item of the native menu. */
  submenu?: string;
  title: string;
  /** In Electron's spelling, such as `CmdOrCtrl+K`. */
  shortcut?: string;
  isEnabled: boolean;
  isChecked?: boolean;
}

export const PATH_PURPOSES = ['ca', 'logs', 'model', 'runs', 'export-file', 'export-folder'] as const;
export type PathPurpose = (typeof PATH_PURPOSES)[number];

interface AttentionSigns {
  isOnDuty: boolean;
  /** How many requests wait for a decision. */
  waiting: number;
}

export interface DesktopBridge {
  /** Asks for a port to the engine, which arrives as a window message of `ENGINE_PORT_MESSAGE`. */
  requestEnginePort(): void;
  setMenu(commands: MenuCommand[]): void;
  onMenuCommand(run: (id: string) => void): void;
  /** Resolves with nothing if the user cancels. */
  choosePaths(purpose: PathPurpose, suggestion?: string): Promise<string[]>;
  /** The path of a dropped file; empty if it has none. */
  pathOf(file: unknown): string;
  showInFolder(path: string): void;
  showApprovals(signs: AttentionSigns): void;
  notify(title: string, body: string, isApproval: boolean): void;
  /** Copies the page's report, with the system's versions and the end of the log. */
  copyDiagnostics(report: string): Promise<void>;
}

export const ENGINE_PORT_MESSAGE = 'awp-studio:engine-port';

export const DESKTOP_CHANNELS = {
  enginePort: 'engine-port',
  setMenu: 'set-menu',
  menuCommand: 'menu-command',
  choosePaths: 'choose-paths',
  showInFolder: 'show-in-folder',
  showApprovals: 'show-approvals',
  notify: 'notify',
  copyDiagnostics: 'copy-diagnostics',
} as const;
