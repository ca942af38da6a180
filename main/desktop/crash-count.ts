const WINDOW_MS = 60_000;

/** A process that dies this often within a minute is not restarted without asking. */
export const CRASH_LOOP = 3;

/** Returns a function to call at each crash, which tells how many there have been in the last minute. */
export function countCrashes(nowMs = () => performance.now()): () => number {
  let times: number[] = [];
  return () => (times = [...times.filter((time) => nowMs() - time < WINDOW_MS), nowMs()]).length;
}
