// Chromium's profile takes one process at a time. Its own lock is no use here: it kills a holder that is slow to answer.
import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withLock } from '../library/file-lock.ts';
import { birthOf, isRunning } from '../library/process-identity.ts';

/** On Windows it holds the key that kept tokens are sealed with. */
const KEY_FILE = 'Local State';

const nameOf = (pid: number) => `${pid} ${birthOf(pid) ?? ''}`;

function claim(folder: string): boolean {
  const path = join(folder, 'holder');
  return withLock(path, () => {
    const holder = existsSync(path) ? readFileSync(path, 'utf8') : '';
    const pid = Number.parseInt(holder);
    if (pid > 0 && isRunning(pid) && holder === nameOf(pid)) return false;
    writeFileSync(path, nameOf(process.pid));
    process.once('exit', () => rmSync(path, { force: true }));
    return true;
  });
}

/** Takes the first of a home's profile folders that no running studio holds. */
export function claimProfile(home: string): string {
  const first = join(home, 'electron');
  let folder = first;
  try {
    for (let number = 2; !claim(folder); number++) folder = `${first}-${number}`;
    if (folder !== first) copyFileSync(join(first, KEY_FILE), join(folder, KEY_FILE));
  } catch {
    // There may be no key, and Chromium runs without caches in a folder that cannot be written.
  }
  return folder;
}
