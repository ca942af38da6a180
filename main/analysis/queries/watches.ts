import { LRUCache } from 'lru-cache';
import type { QueryArgs, QueryResult } from '#shared/api/queries.ts';
import { LIMITS, MIB } from '#shared/base/limits.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { Evaluator, type Sampled } from '#shared/expressions/evaluator.ts';
import { Spans, type Span } from '#shared/expressions/spans.ts';
import type { Tables } from '#shared/tables/tables.ts';
import type { Source } from '../../recording/source.ts';
import { startTimeSlice } from '../../system/time-slice.ts';
import { feedOf } from './feed.ts';
import { Standing } from './standing.ts';

/** A watch reads each frame once, and runs for as long as its source, so it gets little of a cache. */
const CACHE_BYTES = 16 * MIB;

/** Those in a view. Spans that begin within one column are drawn as one. */
function spansIn(spans: Spans, { fromNs, toNs, columns }: TimeRange & { columns: number }): Span[] {
  const [columnNs, found] = [(toNs - fromNs) / Math.max(1, columns), [] as Span[]];
  for (let number = Math.max(0, spans.countUpTo(fromNs) - 1); number < spans.count;) {
    const first = spans.at(number);
    if (first.fromNs > toNs) break;
    number = Math.max(number + 1, spans.countUpTo(first.fromNs + columnNs));
    const span = { fromNs: first.fromNs, toNs: spans.at(number - 1).toNs };
    if (span.toNs >= fromNs) found.push(span);
  }
  return found;
}

/** Answers where conditions hold. */
export class Watches {
  readonly #source: Source;
  readonly #evaluator: Evaluator;
  readonly #kept = new LRUCache<string, Standing<Spans>>({
    max: 2 * LIMITS.watches,
    dispose: (standing) => standing.close(),
  });

  constructor(source: Source) {
    [this.#source, this.#evaluator] = [source, new Evaluator(feedOf(source), CACHE_BYTES)];
  }

  query({ expression: text, view, aroundNs }: QueryArgs<'watch'>): QueryResult<'watch'> {
    const make = (sampled: Sampled, tables: Tables) =>
      new Spans(sampled.series(), tables.table('changes', 'timeNs'));
    const standing =
      this.#kept.get(text) ?? new Standing(this.#source, this.#evaluator, { text, type: 'condition', make });
    this.#kept.set(text, standing);
    const isComplete = standing.advance(startTimeSlice());
    const { made: spans, mistake } = standing;
    if (!spans) return { count: 0, begun: 0, spans: [], mistake, isComplete };
    const { count, settledCount } = spans;
    const startOf = (number: number) => (number >= 0 && number < count ? spans.at(number).fromNs : undefined);
    const begun = aroundNs === undefined ? count : spans.countUpTo(aroundNs);
    return {
      count,
      begun,
      isHolding: begun > 0 && spans.at(begun - 1).toNs > (aroundNs ?? this.#source.endNs),
      spans: view ? spansIn(spans, view) : [],
      previousNs: aroundNs === undefined ? undefined : startOf(spans.countUpTo(aroundNs - 1) - 1),
      nextNs: startOf(begun),
      settledNs: startOf(settledCount - 1),
      isComplete,
    };
  }
}
