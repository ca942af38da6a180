import { performance } from 'node:perf_hooks';
import { PausableInterval } from '../../system/pausable-interval.ts';
import type { StoredSource } from './stored-source.ts';
import { startTimeSlice } from '../../system/time-slice.ts';

const INTERVAL_MS = 400;
/** Signals are summarized only while the thread is less busy than this, so that they never slow recording. */
const BUSY_SHARE = 0.5;

/** What the data worker does in the background: it flushes and summarizes what is recorded, and finds payloads for logs. */
export class Upkeep {
  readonly #sources: ReadonlyMap<string, StoredSource>;
  readonly #onRevised: (id: string) => void;
  readonly #interval = new PausableInterval(INTERVAL_MS, () => this.#maintain());
  #loopUse = performance.eventLoopUtilization();
  #isLending = false;

  constructor(sources: ReadonlyMap<string, StoredSource>, onRevised: (id: string) => void) {
    [this.#sources, this.#onRevised] = [sources, onRevised];
  }

  /** Call it when a source has been added, or a file has been read further. */
  wake(): void {
    this.#interval.runIf(true);
  }

  borrow(sha256: string): Uint8Array | undefined {
    for (const { lender } of this.#sources.values()) {
      const payload = lender.find(sha256);
      if (payload) return payload;
    }
    return undefined;
  }

  reviseBorrowers(): void {
    for (const [id, open] of this.#sources) {
      if (!open.source.lacksPayloads) continue;
      open.backing.queries.forget();
      this.#onRevised(id);
    }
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
    if (!this.#isLending) this.#lend(false);
    this.#interval.runIf(recorded.length > 0 || this.#isLending);
  }

  /** Hashing is only worth its cost while some source lacks its payloads. */
  #lend(hasGrown: boolean): void {
    const all = [...this.#sources.values()];
    const lenders = all.filter(({ source }) => !source.lacksPayloads);
    const results = lenders.length < all.length ? lenders.map(({ lender }) => lender.catchUp()) : [];
    const isNews = hasGrown || results.some((result) => result.hasGrown);
    this.#isLending = results.some(({ isDone }) => !isDone);
    if (this.#isLending) setImmediate(() => this.#lend(isNews));
    else if (isNews) this.reviseBorrowers();
  }
}
