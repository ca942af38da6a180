import { LRUCache } from 'lru-cache';
import { LIMITS } from '#shared/base/limits.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { Evaluator, Sampled, Scalar } from '#shared/expressions/evaluator.ts';
import type { Work } from '#shared/expressions/feed.ts';
import type { Series } from '#shared/expressions/series.ts';
import type { Tables } from '#shared/tables/tables.ts';
import { Signal } from '../../recording/signal.ts';
import type { Source } from '../../recording/source.ts';
import { Standing } from './standing.ts';

const KEPT_EXPRESSIONS = 64;
/** A rate needs the frames before its first. */
const WARM_UP_NS = 2e9;

/**
 * The part of a source that an expression is evaluated on for a plot. To take all of another program's file is to
 * unpack all of it, so there it is a window, which stays the same while the plot moves a little.
 */
export function windowFor({ foreign }: Source, { fromNs, toNs }: TimeRange): TimeRange {
  if (!foreign) return { fromNs: 0, toNs: Infinity };
  const stepNs = 2 ** Math.ceil(Math.log2(Math.max(1e9, toNs - fromNs) / 4));
  return { fromNs: stepNs * Math.floor(fromNs / stepNs), toNs: stepNs * Math.ceil(toNs / stepNs + 0.5) };
}

export const warmedUp = ({ memoryNs }: Sampled, { fromNs, toNs }: TimeRange): TimeRange => ({
  fromNs: Math.max(0, fromNs - memoryNs - WARM_UP_NS),
  toNs,
});

/** An expression's lines: a summary of each element, as far as its samples are final. */
export class DerivedLine {
  readonly channel: string;
  readonly signals: Signal[];
  /** Until it has, to evaluate a late frame is to wait for all before it. */
  hasCaughtUp = false;
  readonly #sampled: Sampled;
  readonly #series: Series;

  constructor(sampled: Sampled, tables: Tables, window: TimeRange) {
    [this.#sampled, this.channel] = [sampled, sampled.channel];
    const { start } = (this.#series = sampled.series(warmedUp(sampled, window)));
    const length = Math.min(LIMITS.plottedLines, sampled.elements?.length ?? 1);
    this.signals = Array.from({ length }, (_, at) => new Signal(tables.group(String(at)), [], start));
  }

  *catchUp(): Work<void> {
    const { signals } = this;
    for (const rows of this.#series.read(signals[0]?.end)) {
      rows?.columns.forEach((values, element) => {
        const signal = signals[element];
        for (let row = 0; signal && row < rows.settled; row++) {
          while (signal.end < (rows.indexes[row] as number)) signal.add(NaN, undefined);
          signal.add(rows.plotNs[row] as number, this.#sampled.decode(values[row] as number));
        }
      });
      yield;
    }
    this.hasCaughtUp = true;
  }

  /** Evaluates the channel's frames `[from, to)` anew. */
  visit(
    element: number,
    from: number,
    to: number,
    visit: (index: number, plotNs: number, value: Scalar) => void,
  ): void {
    for (const rows of this.#series.read(from, Math.min(to, this.#series.end))) {
      const values = rows?.columns[element];
      for (let row = 0; rows && values && row < rows.count; row++)
        visit(
          rows.indexes[row] as number,
          rows.plotNs[row] as number,
          this.#sampled.decode(values[row] as number),
        );
    }
  }
}

export class DerivedLines {
  readonly #source: Source;
  readonly #evaluator: Evaluator;
  readonly #kept = new LRUCache<string, Standing<DerivedLine>>({
    max: KEPT_EXPRESSIONS,
    dispose: (standing) => standing.close(),
  });

  constructor(source: Source, evaluator: Evaluator) {
    [this.#source, this.#evaluator] = [source, evaluator];
  }

  find(text: string, range: TimeRange): Standing<DerivedLine> {
    const window = windowFor(this.#source, range);
    const key = `${window.fromNs} ${window.toNs} ${text}`;
    const make = (sampled: Sampled, tables: Tables) => new DerivedLine(sampled, tables, window);
    const standing = this.#kept.get(key) ?? new Standing(this.#source, this.#evaluator, { text, make });
    this.#kept.set(key, standing);
    return standing;
  }
}
