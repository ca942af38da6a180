import { clamp } from '#shared/base/clamp.ts';
import { nowNs } from './clock.ts';

/** All that protocol code knows of time, so that a test can supply its own. */
export interface Clock {
  nowNs(): number;
  /** Calls back once after a delay; the returned function calls that off. */
  after(delayMs: number, callback: () => void): () => void;
}

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  nowNs,
  after(delayMs, callback) {
    const timer = setTimeout(callback, clamp(delayMs, 0, LONGEST_TIMER_MS));
    return () => clearTimeout(timer);
  },
};

/** Resolves with true after the delay, or with false as soon as `signal` aborts. */
export function sleep(clock: Clock, delayMs: number, signal: AbortSignal): Promise<boolean> {
  if (signal.aborted) return Promise.resolve(false);
  return new Promise((resolve) => {
    const wake = () => {
      cancelTimer();
      signal.removeEventListener('abort', wake);
      resolve(!signal.aborted);
    };
    const cancelTimer = clock.after(delayMs, wake);
    signal.addEventListener('abort', wake);
  });
}

/** Waits for work to settle either way, but no longer than the limit. */
export function settleWithin(clock: Clock, limitMs: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const cancelTimer = clock.after(limitMs, resolve);
    const settle = () => {
      cancelTimer();
      resolve();
    };
    work.then(settle, settle);
  });
}

/** The pause before a redial, given how many have failed in a row. */
export const backoffMs = (failures: number): number => Math.min(50 * 2 ** failures, 2000);
