import { hashOf } from '../base/hash.ts';
import type { TimeRange } from '../data/time-range.ts';
import type { History } from '../tables/history.ts';
import { asTables, Tables } from '../tables/tables.ts';
import { SessionFold, type Opening } from './session-fold.ts';

/** A session that has ended or lost its connection stays in memory while it is one of the last few, or recent. */
const IDLE = { least: 16, most: 1024, forNs: 10e9 };

/** Where a session lies, which is known without reading it. */
export interface SessionSpan extends TimeRange {
  row: number;
}

/** It spares reading every session in search of an id. */
const idHashOf = (id: string) => hashOf(id) | 0;

interface Listener {
  /** The session leaves memory. */
  onRelease(session: SessionFold): void;
  /** It comes back, since it has been heard of again. */
  onHold(session: SessionFold): void;
}

/** A source's sessions, in the order of their opening. */
export class Sessions {
  readonly #tables: Tables;
  readonly #all: History<SessionFold, 'lastNs' | 'endedNs' | 'idHash'>;
  readonly #listener: Listener;
  /** Since when each has been idle, by its row. */
  readonly #idle = new Map<number, number>();

  constructor(tables: Tables, listener: Listener) {
    [this.#tables, this.#listener] = [tables, listener];
    const encoding = asTables(tables.pages, (saved, timeNs) => new SessionFold(saved, timeNs));
    this.#all = tables.history('all', encoding, 'lastNs', 'endedNs', 'idHash');
  }

  get length(): number {
    return this.#all.length;
  }

  get firstOpenedNs(): number | undefined {
    return this.#all.neighbour(-1, 1);
  }

  /** When the next one after a time opened. */
  openedAfter(timeNs: number): number | undefined {
    return this.#all.neighbour(timeNs, 1);
  }

  get openCount(): number {
    const open = this.openAt(Number.MAX_SAFE_INTEGER);
    let count = 0;
    while (!open.next().done) count += 1;
    return count;
  }

  open(timeNs: number, opening: Opening): SessionFold {
    const session = new SessionFold(new Tables(this.#tables.pages), timeNs, {
      ...opening,
      plottedNs: this.at()?.plotNsAt(timeNs) ?? 0,
    });
    this.#all.begin(timeNs, session, { lastNs: timeNs, endedNs: Infinity, idHash: idHashOf(session.id) });
    return session;
  }

  /** A session that is about to change. */
  hold(row: number, timeNs: number): SessionFold | undefined {
    const held = this.#all.held(row);
    if (held) return held;
    const session = this.#all.hold(row);
    if (!session) return undefined;
    this.#listener.onHold(session);
    this.#idle.set(row, timeNs);
    return session;
  }

  holdNewest(timeNs: number): SessionFold | undefined {
    return this.hold(this.length - 1, timeNs);
  }

  noteServed(row: number): void {
    this.#idle.delete(row);
  }

  noteIdle(row: number, timeNs: number): void {
    if (!this.#idle.has(row) && this.#all.isHeld(row)) this.#idle.set(row, timeNs);
  }

  /** Call it between records, when nothing has a session in hand. */
  releaseIdle(timeNs: number): void {
    if (this.#idle.size <= IDLE.least) return;
    for (const [row, sinceNs] of this.#idle) {
      if (this.#idle.size <= (timeNs - sinceNs < IDLE.forNs ? IDLE.most : IDLE.least)) return;
      this.#idle.delete(row);
      const session = this.get(row);
      if (!session) continue;
      this.#listener.onRelease(session);
      this.#all.index.set(row, 'lastNs', session.lastNs);
      this.#all.index.set(row, 'endedNs', session.endedNs);
      this.#all.release(row);
    }
  }

  get(row: number): SessionFold | undefined {
    return this.#all.get(row);
  }

  /** The last that had opened at a time, or of all. */
  at(timeNs = Infinity): SessionFold | undefined {
    return this.#all.at(timeNs);
  }

  countUpTo(timeNs: number): number {
    return this.#all.countUpTo(timeNs);
  }

  /** The last `limit` that had opened at a time, oldest first. */
  upTo(timeNs: number, limit?: number): SessionFold[] {
    return this.#all.upTo(timeNs, limit);
  }

  /** The row of the newest session with that id, or of the oldest. */
  rowOf(id: string, which: 'newest' | 'oldest', openedByNs = Infinity): number | undefined {
    const [hash, { length, index }] = [idHashOf(id), this.#all];
    for (let step = 0; step < length; step++) {
      const row = which === 'oldest' ? step : length - 1 - step;
      if (
        index.get(row, 'idHash') === hash &&
        this.#all.timeOf(row) <= openedByNs &&
        this.get(row)?.id === id
      )
        return row;
    }
    return undefined;
  }

  /** Each runs from its opening to its `end`. */
  *spansDuring({ fromNs, toNs }: TimeRange, end: 'lastNs' | 'endedNs' = 'lastNs'): Generator<SessionSpan> {
    const all = this.#all;
    for (let row = 0; all.timeOf(row) <= toNs; row++) {
      const lastNs = all.isHeld(row) ? (all.get(row)?.[end] ?? 0) : all.index.get(row, end);
      if (lastNs >= fromNs) yield { row, fromNs: all.timeOf(row), toNs: lastNs };
    }
  }

  /** Those that had opened at a time and had not ended. */
  *openAt(timeNs: number): Generator<SessionFold> {
    for (const { row } of this.spansDuring({ fromNs: timeNs + 1, toNs: timeNs }, 'endedNs'))
      yield* this.#all.each([row]);
  }

  *during(range: TimeRange, end?: 'lastNs' | 'endedNs'): Generator<SessionFold> {
    for (const { row } of this.spansDuring(range, end)) yield* this.#all.each([row]);
  }

  /** The rows of those that run at the same time as another within the range. */
  overlapping(range: TimeRange = { fromNs: 0, toNs: Infinity }): number[] {
    const rows: number[] = [];
    let [reachedNs, previous] = [-Infinity, -1];
    for (const { row, fromNs, toNs } of this.spansDuring(range)) {
      // If the one before is not listed, it is the one that reaches this.
      if (fromNs < reachedNs) rows.push(...(rows.at(-1) === previous ? [row] : [previous, row]));
      [reachedNs, previous] = [Math.max(reachedNs, toNs), row];
    }
    return rows;
  }
}
