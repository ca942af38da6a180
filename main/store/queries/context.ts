import type { Fold } from '#shared/model/fold.ts';
import type { Store } from '../store.ts';

/** What queries read. */
export interface SourceData {
  store: Store;
  fold: Fold;
}

/** A query that has much to read stops after this long and says so, which lets the store keep up. */
const SLICE_MS = 25;

export function startTimeSlice(): () => boolean {
  const endMs = performance.now() + SLICE_MS;
  return () => performance.now() < endMs;
}
