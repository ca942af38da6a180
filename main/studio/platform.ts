import type { DemoControls } from '#shared/api/engine.ts';
import type { TimeModel } from '#shared/awp/schemas/common.ts';
import type { OpenPaths } from './recovery.ts';
import type { WakeNeed } from './wake-need.ts';

export interface Keychain {
  isAvailable(): Promise<boolean>;
  seal(token: string): Promise<string>;
  unseal(sealed: string): Promise<string>;
}

/** Runs bundled worlds, each in a process of its own and named by its URL. */
export interface DemoHost {
  startDemo(options: { mode: TimeModel; token: string; approverToken: string }): Promise<string>;
  /** `agentUrl` is what the demo agent dials when it next starts. */
  controlDemo(url: string, controls: DemoControls, agentUrl: string): Promise<void>;
  stopDemo(url: string): Promise<void>;
}

/** What the engine needs from around it: Electron's main process gives it on the desktop, Node elsewhere. */
export interface Platform extends Keychain, DemoHost {
  /** Where a dead engine is restarted, the next one is given what this was last told. */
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
