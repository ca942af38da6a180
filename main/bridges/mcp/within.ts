import { systemClock } from '../../system/timing.ts';

/** Lends `work` a signal that aborts with the call, or when the time is up. */
export async function within<Result>(
  seconds: number,
  call: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const limit = new AbortController();
  const cancelTimer = systemClock.after(seconds * 1000, () => limit.abort());
  try {
    return await work(AbortSignal.any([call, limit.signal]));
  } finally {
    cancelTimer();
  }
}
