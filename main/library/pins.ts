// A pin is an empty file in a recording's folder. Its name says which thread needs the recording, and from what time on.
import { readdir, realpath, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isOwnedByThread, ownedName } from '../system/process-identity.ts';

const PIN = /\.from-(\d+)\.pin$/;

export const newPinName = (fromNs: number) => `${ownedName()}.from-${Math.max(0, Math.floor(fromNs))}.pin`;
export const isPin = (name: string) => PIN.test(name);
export const pinnedFrom = (name: string) => Number(PIN.exec(name)?.[1]);

/** Removes the pins that an ended thread of this process left on the recording, or the segment, at `path`. */
export async function removePinsOf(threadId: number, path: string): Promise<void> {
  try {
    const real = await realpath(path);
    const folder = real.endsWith('.mcap') ? dirname(real) : real;
    for (const name of await readdir(folder))
      if (isPin(name) && isOwnedByThread(name, threadId)) await rm(join(folder, name));
  } catch {
    // It is no recording of the library, or no longer there.
  }
}
