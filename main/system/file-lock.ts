import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';

/** A change takes milliseconds, so a lock this old was left by a studio that died or froze. */
const STALE_MS = 2000;
const RETRY_MS = 10;
const MOST_TRIES = 1000;

/** The library's own retries would also wait out a full disk. */
async function acquire(path: string): Promise<() => Promise<void>> {
  const { lock } = await import('proper-lockfile');
  for (let tries = 1; ; tries++) {
    try {
      return await lock(path, { realpath: false, stale: STALE_MS, onCompromised: () => undefined });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED' || tries === MOST_TRIES) throw error;
    }
    await setTimeout(RETRY_MS);
  }
}

/** Keeps other studios from changing a file between the read and the write in `work`. */
export async function withLock<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  await mkdir(dirname(path), { recursive: true });
  const release = await acquire(path);
  try {
    return await work();
  } finally {
    await release().catch(() => undefined); // It was taken over as stale.
  }
}
