import { constants, setPriority } from 'node:os';

/**
 * Where it is allowed to, Chromium raises the threads that draw, and they would then delay setpoints. This puts the
 * calling thread above them. Only Linux gives each thread a priority of its own.
 */
export function raiseThreadPriority(): void {
  if (process.platform !== 'linux') return;
  try {
    setPriority(constants.priority.PRIORITY_HIGH);
  } catch {
    // Chromium has been refused too.
  }
}
