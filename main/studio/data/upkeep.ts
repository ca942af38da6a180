import { performance } from 'node:perf_hooks';
import { PausableInterval } from '../../system/pausable-interval.ts';
import type { StoredSource } from './stored-source.ts';
import { startTimeSlice } from '../../system/time-slice.ts';

const INTERVAL_MS = 400;
/** Signals are summarized only while the thread is less busy than this, so that they never slow recording. */
const BUSY_SHARE = 0.5;

/** What the live worker does in the background: it flushes and summarizes what is recorded. */
export class Upkeep {
  readonly #sources: ReadonlyMap<string, StoredSource>;
  readonly #interval = new PausableInterval(INTERVAL_MS, () => this.#maintain());
  #loopUse = performance.eventLoopUtilization();

  constructor(sources: ReadonlyMap<string, StoredSource>) {
    this.#sources = sources;
  }

  /** Call it when a recording has begun. */
  wake(): void {
    this.#interval.runIf(true);
  }

  #maintain(): void {
    const isBusy = performance.eventLoopUtilization(this.#loopUse).utilization > BUSY_SHARE;
    this.#loopUse = performance.eventLoopUtilization();
    const hasTime = startTimeSlice();
    const recorded = [...this.#sources.values()].filter(({ backing }) => backing.maintain);
    for (const { backing, source } of recorded) {
      if (!isBusy) source.summaries.catchUp(source, hasTime);
      source.store.flush();
      backing.maintain?.();
    }
    this.#interval.runIf(recorded.length > 0);
  }
}
