/* oxlint-disable typescript/no-deprecated -- Electron 41, which CI runs, has only the synchronous calls */
import { safeStorage } from 'electron';
import type { Keychain } from '../studio/core/platform.ts';

/** With no keyring on Linux, Electron can fall back to a key that everyone knows. That is not keeping. */
const isAvailable = () =>
  safeStorage.isEncryptionAvailable() &&
  (process.platform !== 'linux' || safeStorage.getSelectedStorageBackend() !== 'basic_text');

export const keychain: Keychain = {
  isAvailable: () => Promise.resolve(isAvailable()),
  seal: (token) => Promise.resolve(safeStorage.encryptString(token).toString('base64')),
  unseal: (sealed) => Promise.resolve(safeStorage.decryptString(Buffer.from(sealed, 'base64'))),
};
