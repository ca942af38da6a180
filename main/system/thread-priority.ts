import { constants, getPriority, setPriority } from 'node:os';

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

const LOWERED = { normal: constants.priority.PRIORITY_NORMAL, low: constants.priority.PRIORITY_BELOW_NORMAL };

/** A thread begins with the priority of the one that started it, which may have been raised. This never raises it. */
export function lowerThreadPriority(to: keyof typeof LOWERED): void {
  if (process.platform === 'linux' && getPriority() < LOWERED[to]) setPriority(LOWERED[to]);
}
