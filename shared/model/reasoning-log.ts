import { Check } from 'typebox/schema';
import { hashOf } from '../base/hash.ts';
import type { RecordOf } from '../data/records.ts';
import { actionIdsOf, Span } from '../data/span.ts';
import type { TimeRange } from '../data/time-range.ts';
import { summarize, Summary, THOUGHT_KINDS, type Thought } from '../reasoning/thought.ts';
import type { History } from '../tables/history.ts';
import type { Table } from '../tables/table.ts';
import type { Tables } from '../tables/tables.ts';

/** How many rows are searched for a span's kin, or on each side of an action for its spans. */
export const SEARCHED_SPANS = 2048;
/** In place of an action's hash, for a span that names several. */
export const SEVERAL = 0.5;

/** Two batches may be put on the source's time by two readings of the wall clock, which differ by less than this. */
const SKEW_NS = 2e6;

const COLUMNS = [
  'endNs',
  'startNs',
  'recordNs',
  'kind',
  /** Of its session. NaN if it is unattributed. */
  'openedNs',
  'spanHash',
  'parentHash',
  /** The record that names its actions, which may be an ancestor's, and the hash of that name. NaN without one. */
  'namingNs',
  'actionHash',
] as const;

/** A file may hold anything under that name. */
export const isSpan = (value: unknown): value is Span => Check(Span, value);

/** Two hashes, since a million ids would collide in one. */
const idHash = (traceId = '', id: string | undefined) =>
  id ? hashOf(id) * 2 ** 20 + (hashOf(traceId + id) >>> 12) : NaN;

/** An agent's spans, logs and notes. They come late and in any order, so they are indexed by when they ended. */
export class ReasoningLog {
  readonly rows: Table<(typeof COLUMNS)[number]>;
  readonly #summaries: History<Summary>;
  readonly #longest: Record<'callNs' | 'anyNs', number>;

  constructor(tables: Tables) {
    this.rows = tables.table('rows', ...COLUMNS);
    this.#summaries = tables.jsonHistory('summaries', Summary);
    this.#longest = tables.numbers('longest', { callNs: 0, anyNs: 0 });
  }

  add(
    { timeNs: recordNs, span, isUnattributed }: Extract<RecordOf<'studio'>, { event: 'span' }>,
    openedNs = NaN,
  ): void {
    if (!isSpan(span)) return;
    const [{ rows }, summary] = [this, { ...summarize(span), isUnattributed }];
    const { startNs, endNs, kind } = summary;
    const spanHash = idHash(span.traceId, span.spanId);
    // An exporter that had no answer sends it again.
    for (let row = rows.countUpTo('endNs', endNs - SKEW_NS); rows.get(row, 'endNs') <= endNs + SKEW_NS; row++)
      if (rows.get(row, 'spanHash') === spanHash) return;
    const [id, another] = actionIdsOf(span);
    const row = rows.insert('endNs', {
      ...{ endNs, startNs, recordNs, spanHash, kind: THOUGHT_KINDS.indexOf(kind) },
      openedNs: isUnattributed ? NaN : openedNs,
      parentHash: idHash(span.traceId, span.parentId),
      namingNs: id === undefined ? NaN : recordNs,
      actionHash: id === undefined ? NaN : another === undefined ? hashOf(id) : SEVERAL,
    });
    this.#summaries.append(recordNs, summary);
    this.#longest.anyNs = Math.max(this.#longest.anyNs, endNs - startNs);
    if (kind !== 'step') this.#longest.callNs = Math.max(this.#longest.callNs, endNs - startNs);
    if (id === undefined) this.#inherit(row);
    if (!Number.isNaN(rows.get(row, 'namingNs'))) this.#bequeath(row);
  }

  thoughtAt(row: number): Thought | undefined {
    const recordNs = this.rows.get(row, 'recordNs');
    const summary = Number.isNaN(recordNs) ? undefined : this.#summaries.at(recordNs);
    return summary && { ...summary, recordNs };
  }

  /** The rows of those that were under way at any time of a range, by their ends. */
  *rowsDuring({ fromNs, toNs }: TimeRange, withSteps = true): Generator<number> {
    const [{ rows }, step] = [this, THOUGHT_KINDS.indexOf('step')];
    const lastEndNs = toNs + this.#longest[withSteps ? 'anyNs' : 'callNs'];
    for (let row = rows.countUpTo('endNs', fromNs - 1); rows.get(row, 'endNs') <= lastEndNs; row++)
      if (rows.get(row, 'startNs') <= toNs && (withSteps || rows.get(row, 'kind') !== step)) yield row;
  }

  /** Those that ended in a range, so that ranges which follow each other share none. */
  *endedIn({ fromNs, toNs }: TimeRange): Generator<Thought> {
    for (let row = this.rows.countUpTo('endNs', fromNs - 1); this.rows.get(row, 'endNs') <= toNs; row++) {
      const thought = this.thoughtAt(row);
      if (thought) yield thought;
    }
  }

  #copyName(from: number, to: number): void {
    for (const column of ['namingNs', 'actionHash'] as const)
      this.rows.set(to, column, this.rows.get(from, column));
  }

  /** A parent ends after its children, and seldom comes before them. */
  #inherit(child: number): void {
    const { rows } = this;
    const parentHash = rows.get(child, 'parentHash');
    for (let row = child + 1; parentHash >= 0 && row < Math.min(rows.length, child + SEARCHED_SPANS); row++)
      if (rows.get(row, 'spanHash') === parentHash) {
        this.#copyName(row, child);
        return;
      }
  }

  #bequeath(ancestor: number): void {
    const { rows } = this;
    const heirs = new Set([rows.get(ancestor, 'spanHash')]);
    const first = Math.max(
      ancestor - SEARCHED_SPANS,
      rows.countUpTo('endNs', rows.get(ancestor, 'startNs') - SKEW_NS),
    );
    for (let row = ancestor - 1; row >= first; row--) {
      const parentHash = rows.get(row, 'parentHash');
      if (!(parentHash >= 0 && heirs.has(parentHash) && Number.isNaN(rows.get(row, 'namingNs')))) continue;
      this.#copyName(ancestor, row);
      heirs.add(rows.get(row, 'spanHash'));
    }
  }
}
