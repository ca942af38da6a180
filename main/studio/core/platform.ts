import type { DemoHost } from '../../demo/launcher/demo-host.ts';

/** What is open, as paths: a list for each timeline. It holds no credential. */
export type OpenPaths = { path: string; isLive: boolean }[][];

/** What must stay on although nobody touches the machine. */
export type WakeNeed = 'nothing' | 'system' | 'display';

export interface Keychain {
  isAvailable(): Promise<boolean>;
  seal(token: string): Promise<string>;
  unseal(sealed: string): Promise<string>;
}

/** What the engine needs of its shell: Electron's main process gives it on the desktop, Node elsewhere. */
export interface Platform extends Keychain, DemoHost {
  /** Tells a shell that restarts a dead engine what the next one is to open. */
  noteOpen?(open: OpenPaths): Promise<void>;
  /** Called when the need changes. */
  stayAwake(need: WakeNeed): void;
}

const refuse = () => Promise.reject(new Error('Only the desktop app can use the system keychain.'));

export const NO_KEYCHAIN: Keychain = {
  isAvailable: () => Promise.resolve(false),
  seal: refuse,
  unseal: refuse,
};
