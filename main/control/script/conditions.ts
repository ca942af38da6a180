// Whether a script's conditions hold of the frames that have come, and what the values were if not.
import { formatNumber } from '#shared/base/format.ts';
import { LIMITS, MIB } from '#shared/base/limits.ts';
import { declined, type Problem } from '#shared/base/problem.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { ExpressionError } from '#shared/expressions/error.ts';
import { Evaluator, type Result, type Sampled, type Scalar } from '#shared/expressions/evaluator.ts';
import { finish } from '#shared/expressions/feed.ts';
import { splitChannel } from '#shared/expressions/names.ts';
import { parseExpression, type Node } from '#shared/expressions/parse.ts';
import type { Series } from '#shared/expressions/series.ts';
import type { LiveFeed } from './live-feed.ts';

const COMPARISONS = new Set(['<', '<=', '>', '>=', '==', '!=']);
const MOST_VALUES_SHOWN = 4;

export interface Verdict {
  /** Undefined if it has no value, which never passes. */
  holds: boolean | undefined;
  /** When the sample that decided it arrived. */
  momentNs: number;
  /** Why it has no value, if that is known. */
  problem?: Problem;
}

function childrenOf(node: Node): Node[] {
  if (node.type === 'vector') return node.items;
  if (node.type === 'call') return node.args;
  if (node.type === 'element') return [node.vector];
  if (node.type === 'unary') return [node.operand];
  if (node.type === 'binary') return [node.left, node.right];
  return node.type === 'choice' ? [node.test, node.yes, node.no] : [];
}

const pathsIn = (node: Node): Extract<Node, { type: 'path' }>[] =>
  node.type === 'path' ? [node] : childrenOf(node).flatMap(pathsIn);

/** What a condition compares, which is what a reader wants the values of. */
function measuresIn(node: Node): Node[] {
  if (node.type !== 'binary' || !COMPARISONS.has(node.operator)) return childrenOf(node).flatMap(measuresIn);
  return [node.left, node.right].filter((side) => pathsIn(side).length > 0);
}

/** A vector of conditions holds if all of them do. */
function truthOf(value: Scalar | Scalar[]): boolean | undefined {
  const values = [value].flat();
  return values.includes(false)
    ? false
    : values.length > 0 && values.every((each) => each === true)
      ? true
      : undefined;
}

function formatValue({ value, unit }: Result): string {
  const one = (each: Scalar) =>
    typeof each === 'number' ? formatNumber(each) : each === null ? 'missing' : JSON.stringify(each);
  return (
    (Array.isArray(value) ? `[${value.map(one).join(', ')}]` : one(value)) +
    (unit && value !== null ? ` ${unit}` : '')
  );
}

/** Each sample's values, from the frame numbered `from` on. */
function* samplesOf(sampled: Sampled, series: Series, from: number) {
  for (const rows of series.read(Math.max(series.start, from)))
    for (let row = 0; rows && row < rows.count; row++)
      yield {
        momentNs: rows.timeNs[row] ?? 0,
        value: rows.columns.map((column) => sampled.decode(column[row] ?? NaN)),
      };
}

export class Conditions {
  /** Aggregates cover the run from here. */
  runFromNs = 0;
  readonly #feed: LiveFeed;
  readonly #evaluator: Evaluator;

  constructor(feed: LiveFeed) {
    [this.#feed, this.#evaluator] = [feed, new Evaluator(feed)];
  }

  get nowNs(): number {
    return this.#feed.endNs;
  }

  /** Throws for a channel that the world does not have. */
  channelsOf(text: string): string[] {
    return [...new Set(pathsIn(parseExpression(text)).map((path) => splitChannel(this.#feed, path).id))];
  }

  /** Throws if it could never be a condition. A value that is only absent may yet come. */
  check(text: string): void {
    this.#unlessAbsent(() => this.#evaluator.describe(text, { type: 'condition' }));
  }

  /** Whether it has one value for the run, as `max(…) < 1` has. */
  isOfWholeRun(text: string): boolean {
    return this.#evaluator.describe(text).channel === undefined;
  }

  hasFrameAfter(channel: string, timeNs: number): boolean {
    const held = this.#feed.channel(channel);
    return held !== undefined && held.countUpTo(timeNs) < held.length;
  }

  /** Of a condition on samples, whether it holds in the newest. */
  judge(text: string): Verdict {
    const found = this.#unlessAbsent(() => this.#valueAt(text, this.nowNs));
    if (found instanceof ExpressionError)
      return { holds: undefined, momentNs: this.nowNs, problem: found.problem };
    return { holds: truthOf(found.value), momentNs: found.momentNs ?? this.nowNs };
  }

  /** Returns a function that gives the first moment after `afterNs` at which it holds, once there is one. */
  watch(text: string, afterNs: number): () => number | undefined {
    let followed: { sampled: Sampled; series: Series } | undefined;
    let seenNs = afterNs;
    const look = () => {
      if (!followed && this.isOfWholeRun(text)) {
        const { holds } = this.judge(text);
        return holds ? this.nowNs : undefined;
      }
      // Aggregates change with each frame, and anything else is read on from where it was left.
      if (!followed || followed.sampled.aggregatesKey !== undefined) {
        const sampled = this.#sampled(text, Infinity);
        followed = { sampled, series: sampled.series() };
      }
      const { sampled, series } = followed;
      for (const { momentNs, value } of samplesOf(sampled, series, series.channel.countUpTo(seenNs)))
        if (truthOf(value)) return momentNs;
      return undefined;
    };
    return () => {
      if (this.nowNs <= seenNs) return undefined;
      const found = this.#unlessAbsent(look);
      seenNs = this.nowNs;
      return typeof found === 'number' ? found : undefined;
    };
  }

  /** As in `at 1.24 s, tick 62`. */
  when(momentNs: number): string {
    const { stampNs = 0, tick } = this.#feed.frameAt(momentNs) ?? {};
    return `at ${formatNumber(stampNs / 1e9)} s${tick === undefined ? '' : `, tick ${tick}`}`;
  }

  /** As in `false at 1.24 s, where proprio.p_m[0] is 0.31 m`. */
  describe(text: string, { holds, momentNs: decidedNs }: Verdict): string {
    // No one sample decides that `all(…)` holds.
    const isOfNoSample = holds === true && this.isOfWholeRun(text);
    const momentNs = isOfNoSample ? this.nowNs : decidedNs;
    const values = measuresIn(parseExpression(text))
      .filter(
        ({ place }) =>
          !isOfNoSample || this.#unlessAbsent(() => this.isOfWholeRun(text.slice(...place))) === true,
      )
      .slice(0, MOST_VALUES_SHOWN)
      .flatMap(({ place }) => {
        const part = text.slice(...place);
        const found = this.#unlessAbsent(() => this.#valueAt(part, momentNs));
        return found instanceof ExpressionError ? [] : `${part} is ${formatValue(found)}`;
      });
    return `${holds ?? 'no value'} ${this.when(momentNs)}${values.length > 0 ? `, where ${values.join(' and ')}` : ''}`;
  }

  #range(toNs: number): TimeRange {
    return { fromNs: Math.max(this.runFromNs, this.#feed.droppedNs + 1), toNs };
  }

  /** An aggregate of part of the run must not pass for one of all of it. */
  #requireWholeRun(): void {
    if (this.#feed.droppedNs < this.runFromNs) return;
    throw declined('The run is too long for an aggregate', {
      detail: `A script holds ${LIMITS.scriptFrameBytes / MIB} MiB of the frames that its expressions name.`,
      advice: 'Subscribe at a lower rate, or record the run and score it with `runs`.',
    });
  }

  #sampled(text: string, toNs: number): Sampled {
    const sampled = finish(this.#evaluator.sampled(text, this.#range(toNs)));
    if (sampled.aggregatesKey !== undefined) this.#requireWholeRun();
    return sampled;
  }

  /** Its one value for the run, or that of its last sample by `momentNs`. */
  #valueAt(text: string, momentNs: number): Result {
    if (this.isOfWholeRun(text)) {
      this.#requireWholeRun();
      return finish(this.#evaluator.value(text, this.#range(Infinity)));
    }
    const sampled = this.#sampled(text, Infinity);
    const series = sampled.series();
    const [sample] = samplesOf(sampled, series, series.channel.countUpTo(momentNs) - 1);
    const value = sampled.elements ? sample?.value : sample?.value[0];
    return { value: value ?? null, unit: sampled.unit, momentNs: sample?.momentNs };
  }

  #unlessAbsent<Found>(work: () => Found): Found | ExpressionError {
    try {
      return work();
    } catch (error) {
      if (error instanceof ExpressionError && error.isAbsent) return error;
      throw error;
    }
  }
}
