import { setImmediate } from 'node:timers/promises';
import type { Work } from '#shared/expressions/feed.ts';

/** Work that has much to read stops after this long, which lets the store keep up. */
const SLICE_MS = 25;

export function startTimeSlice(lengthMs = SLICE_MS): () => boolean {
  const endMs = performance.now() + lengthMs;
  return () => performance.now() < endMs;
}

/** For a long job: whenever `isDue`, awaiting `rest` lets other work run, and throws if the job was cancelled. */
export function pacer(signal: AbortSignal, onRest?: () => void) {
  let hasTime = startTimeSlice();
  return {
    isDue: () => !hasTime(),
    async rest(): Promise<void> {
      onRest?.();
      await setImmediate();
      signal.throwIfAborted();
      hasTime = startTimeSlice();
    },
  };
}

export type Pace = ReturnType<typeof pacer>;

export async function paced<Result>(work: Work<Result>, pace: Pace): Promise<Result> {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
    if (pace.isDue()) await pace.rest();
  }
}
