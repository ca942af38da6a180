// The usual lock libraries either wait asynchronously or not at all, and these files are changed in one step.
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';

/** A change takes about a millisecond, so a lock this old was left by a studio that died or froze. */
const ABANDONED_MS = 1000;
const RETRY_MS = 1;
const NEVER_SIGNALLED = new Int32Array(new SharedArrayBuffer(4));

/** False where no lock can be made, as on a full disk. The write then fails too, and says why. */
function acquire(lock: string): boolean {
  for (;;) {
    try {
      mkdirSync(lock);
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') return false;
    }
    const held = statSync(lock, { throwIfNoEntry: false });
    if (held && Math.abs(Date.now() - held.mtimeMs) > ABANDONED_MS) release(lock);
    else Atomics.wait(NEVER_SIGNALLED, 0, 0, RETRY_MS);
  }
}

const release = (lock: string) => rmSync(lock, { recursive: true, force: true });

/** Keeps other studios from changing a file between the read and the write in `work`. */
export function withLock<Result>(path: string, work: () => Result): Result {
  const lock = `${path}.lock`;
  mkdirSync(dirname(path), { recursive: true });
  const isHeld = acquire(lock);
  try {
    return work();
  } finally {
    if (isHeld) release(lock);
  }
}
