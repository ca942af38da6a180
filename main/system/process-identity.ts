// Whether the studio that left its name in a file is still running.
import { hash, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { threadId } from 'node:worker_threads';

export function isProcessAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** The boot and the moment at which a process started, which no later owner of its id shares. Only Linux tells. */
export function birthOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // These are the fields from the third on; the second is a name, which may hold spaces.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const [state, startTicks = ''] = [fields[0], fields[19]];
    if (state === 'Z') return 'ended';
    return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()}/${startTicks}`;
  } catch {
    return undefined;
  }
}

const shortened = (birth: string | undefined) => (birth ? hash('sha256', birth).slice(0, 8) : '');

/** Names this process in a file's name or content. */
export const OWNER = `${process.pid}_${shortened(birthOf(process.pid))}`;

export function isOwnerRunning(owner: string): boolean {
  if (owner === OWNER) return true;
  const [, pid, birth] = /^([1-9]\d*)_(\w*)$/.exec(owner) ?? [];
  if (!pid || !isProcessAlive(Number(pid))) return false;
  const actual = shortened(birthOf(Number(pid)));
  return !birth || !actual || birth === actual;
}

/** A name for something that is of no use once this thread has ended. */
export const ownedName = () => `${OWNER}.${threadId}.${randomUUID()}`;

export const isOwnedByThread = (name: string, thread: number) => name.startsWith(`${OWNER}.${thread}.`);

export const isAbandoned = (name: string) => !isOwnerRunning(name.split('.')[0] ?? '');
