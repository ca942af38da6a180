import { LRUCache } from 'lru-cache';
import type { PairsView, PlotLine, QueryArgs, QueryResult } from '#shared/api/queries.ts';
import { pointerKeys } from '#shared/base/json.ts';
import { LIMITS } from '#shared/base/limits.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { ExpressionError } from '#shared/expressions/error.ts';
import type { Evaluator } from '#shared/expressions/evaluator.ts';
import { workWhile, type Work } from '#shared/expressions/feed.ts';
import type { Series } from '#shared/expressions/series.ts';
import { spellPath } from '#shared/expressions/spelling.ts';
import { countAtMost } from '#shared/tables/table.ts';
import type { Source } from '../../recording/source.ts';
import { startTimeSlice } from '../../system/time-slice.ts';
import { warmedUp, windowFor } from './derived-lines.ts';

/** A curve is cut into at most this many stretches, and each keeps the points that reach furthest. */
const STRETCHES = 2000;

function textOf(line: PlotLine): string {
  if (!('expression' in line)) return spellPath(line.channel, pointerKeys(line.path));
  return line.element === undefined ? line.expression : `(${line.expression})[${line.element}]`;
}

function pathThinner(samplesPerStretch: number) {
  const points: number[] = [];
  /** The least and the greatest in x and in y, each as its number, x and y. */
  let extremes: [number, number, number][] = [];
  let count = 0;
  function flush(): void {
    for (const [, x, y] of [...new Set(extremes)].sort((a, b) => a[0] - b[0])) points.push(x, y);
    [extremes, count] = [[], 0];
  }
  function add(x: number, y: number): void {
    if (Number.isNaN(x + y)) {
      // Among many samples a gap is too short to see, and would only make the curve long.
      if (samplesPerStretch === 1 && !Number.isNaN(points.at(-1))) points.push(NaN, NaN);
    } else {
      const point: [number, number, number] = [count, x, y];
      const [left = point, right = point, low = point, high = point] = extremes;
      extremes = [
        x < left[1] ? point : left,
        x > right[1] ? point : right,
        y < low[2] ? point : low,
        y > high[2] ? point : high,
      ];
    }
    if (++count >= samplesPerStretch) flush();
  }
  return { add, finish: () => (flush(), Float64Array.from(points)) };
}

/** The samples from a place on the plot axis on that had arrived by a time. */
function* curveOf(series: Series, fromNs: number, shownNs: number): Work<Float64Array> {
  const { channel, start } = series;
  const end = Math.max(start, Math.min(series.end, channel.countUpTo(shownNs)));
  const placeOf = (index: number) =>
    [...channel.read(start + index, start + index + 1, false)][0]?.clockNs ?? 0;
  const [from, to] = [fromNs > 0 ? countAtMost(end - start, placeOf, fromNs - 1) : 0, end - start];
  const thinner = pathThinner(Math.max(1, Math.ceil((to - from) / STRETCHES)));
  for (const rows of series.read(start + from, start + to)) {
    const [xs, ys] = rows?.columns ?? [];
    for (let row = 0; rows && xs && ys && row < rows.count; row++)
      thinner.add(xs[row] as number, ys[row] as number);
    yield;
  }
  return thinner.finish();
}

function pointAt(series: Series, atNs: number): PairsView['cursor'] {
  const index = series.channel.latestAt(atNs);
  if (series.channel.countUpTo(atNs) <= index) return undefined;
  for (const rows of series.read(index, index + 1))
    if (rows) return [rows.columns[0]?.[0] ?? NaN, rows.columns[1]?.[0] ?? NaN];
  return undefined;
}

interface Curve {
  /** What `view` is of, and what is being worked on. */
  key?: string;
  work?: Work<void>;
  sampling?: { key: string; series: Series };
  view: PairsView;
}

/** Answers X–Y plots. A curve that is still being worked out leaves the one before it on show. */
export class Pairs {
  readonly #source: Source;
  readonly #evaluator: Evaluator;
  readonly #curves = new LRUCache<string, Curve>({ max: 2 * LIMITS.plottedLines });

  constructor(source: Source, evaluator: Evaluator) {
    [this.#source, this.#evaluator] = [source, evaluator];
  }

  query({ x, lines, spanNs, looksAhead }: QueryArgs<'pairs'>, atNs: number): QueryResult<'pairs'> {
    const { fold, endNs } = this.#source;
    const shownNs = looksAhead ? endNs : Math.min(atNs, endNs);
    const { plotNs } = fold.momentAt(atNs);
    const fromNs = spanNs === undefined ? 0 : plotNs - spanNs;
    const window = windowFor(this.#source, { fromNs, toNs: shownNs });
    const [key, hasTime] = [`${fromNs} ${shownNs}`, startTimeSlice()];
    let isComplete = true;
    const curves = lines.map((line) => {
      const text = `[${textOf(x)}, ${textOf(line)}]`;
      const curve = this.#curves.get(text) ?? { view: { points: new Float64Array() } };
      this.#curves.set(text, curve);
      const work =
        curve.work ?? (curve.key === key ? undefined : this.#draw(curve, text, key, fromNs, window, shownNs));
      curve.work = undefined;
      if (work && !workWhile(work, hasTime)) curve.work = work;
      isComplete &&= curve.key === key;
      return {
        ...curve.view,
        cursor: curve.key === key && curve.sampling ? pointAt(curve.sampling.series, atNs) : undefined,
      };
    });
    return { curves, isComplete };
  }

  *#draw(
    curve: Curve,
    text: string,
    key: string,
    fromNs: number,
    window: TimeRange,
    shownNs: number,
  ): Work<void> {
    try {
      const sampled = yield* this.#evaluator.sampled(text, undefined, 'number');
      const samplingKey = `${window.fromNs} ${window.toNs} ${sampled.aggregatesKey}`;
      if (curve.sampling?.key !== samplingKey)
        curve.sampling = { key: samplingKey, series: sampled.series(warmedUp(sampled, window)) };
      curve.view = { points: yield* curveOf(curve.sampling.series, fromNs, shownNs) };
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      [curve.view, curve.sampling] = [{ points: new Float64Array(), mistake: error.mistake }, undefined];
    }
    curve.key = key;
  }
}
