import { MIB } from '../base/limits.ts';
import type { TimeRange } from '../data/time-range.ts';
import { Columns } from './columns.ts';
import { Compiler, type CompileOptions } from './compiler.ts';
import { ExpressionError, SilentChannelError } from './error.ts';
import { finish, type Feed, type Work } from './feed.ts';
import { Names } from './names.ts';
import { requireType, type Operand } from './operators.ts';
import { parseExpression } from './parse.ts';
import { Series } from './series.ts';
import type { Value } from './terms.ts';

const CACHE_BYTES = 128 * MIB;
const WHOLE: TimeRange = { fromNs: 0, toNs: Infinity };

export type Scalar = number | boolean | string | null;

/** What an expression gives. Without a `channel` it is one value for the whole range. */
export type Description = Pick<Value, 'type' | 'elements' | 'unit' | 'channel'>;

export interface Result extends Pick<Value, 'unit' | 'momentNs'> {
  /** `null` is missing. */
  value: Scalar | Scalar[];
}

/** An expression that has a value for each sample of its `channel`. */
export interface Sampled extends Description {
  channel: string;
  /** How long before a sample its value may depend on. */
  memoryNs: number;
  /** Set if it has aggregates: it then holds for the range as that was, and this differs when they do. */
  aggregatesKey?: string;
  /** Its samples in a range, by default that of its aggregates. Nothing before that range is remembered. They can be taken at another channel's frames. */
  series(range?: TimeRange, channel?: string): Series;
  /** A number from one of its columns, as what that stands for. */
  decode(number: number): Scalar;
}

export interface Wanted {
  /** The type that it has to have. */
  type?: Value['type'];
  /** Whether it has to have a value for each sample, or one for the range. */
  over?: 'samples' | 'range';
}

function requireKind(operand: Operand, { type, over }: Wanted): void {
  const { channel, place } = operand;
  if (type) requireType(operand, type);
  if (over === 'samples' && channel === undefined)
    throw new ExpressionError('This is one value, and does not change over time', place, {
      advice: 'Name a channel outside of first, max and the like.',
    });
  if (over === 'range' && channel !== undefined)
    throw new ExpressionError('This has a value for each sample, where one for the run is needed', place, {
      advice: `Put it in ${operand.type === 'condition' ? 'last(…), any(…) or all(…)' : 'last(…), max(…), mean(…) or the like'}.`,
    });
}

/** Evaluates expressions on one feed, and keeps the columns that they read. Its methods throw `ExpressionError`. */
export class Evaluator {
  readonly feed: Feed;
  readonly #columns: Columns;
  readonly #names: Names;

  constructor(feed: Feed, cacheBytes = CACHE_BYTES) {
    this.feed = feed;
    this.#columns = new Columns(feed, cacheBytes);
    this.#names = new Names(feed);
  }

  /** Checks an expression, and reads next to nothing. Expressions that are all described first share one reading of the frames. */
  describe(text: string, wanted: Wanted = {}, hasTime = () => true): Description {
    const options = { range: WHOLE, readsRange: false, hasTime };
    const { type, elements, unit, channel } = finish(this.#compile(text, wanted, options)).value;
    return { type, elements, unit, channel };
  }

  /** The one value that an expression has for a range. */
  *value(text: string, range = WHOLE, type?: Wanted['type']): Work<Result> {
    const { value } = yield* this.#evaluate(text, { type, over: 'range' }, range);
    const scalars = value.terms.map((term) => this.#decode(value, term.op === 'constant' ? term.value : NaN));
    return {
      value: value.elements ? scalars : (scalars[0] ?? null),
      unit: value.unit,
      momentNs: value.momentNs,
    };
  }

  /** An expression that has a value for each sample. Its aggregates are taken over the range. */
  *sampled(text: string, range = WHOLE, type?: Wanted['type']): Work<Sampled> {
    const { value, compiler } = yield* this.#evaluate(text, { type, over: 'samples' }, range);
    const { terms, elements, unit, channel: id = '' } = value;
    const channelOf = (wanted: string) => {
      const channel = this.feed.channel(wanted);
      if (channel) return channel;
      throw new SilentChannelError(wanted, value.place);
    };
    return {
      type: value.type,
      elements,
      unit,
      channel: id,
      memoryNs: compiler.terms.memoryNs,
      aggregatesKey: compiler.hasAggregates ? compiler.terms.constants.join() : undefined,
      series: (within = range, by = id) => new Series(this.#columns, by, channelOf(by), terms, within),
      decode: (number) => this.#decode(value, number),
    };
  }

  /** All the samples of an expression in a range. */
  *series(text: string, range = WHOLE): Work<Series> {
    return (yield* this.sampled(text, range)).series();
  }

  #decode({ type }: Value, number: number): Scalar {
    if (!Number.isFinite(number)) return null;
    if (type === 'text') return this.#columns.textOf(number) ?? null;
    return type === 'condition' ? number === 1 : number;
  }

  /** A first pass finds any mistake before much is read, and every leaf that is wanted. */
  *#evaluate(text: string, wanted: Wanted, range: TimeRange) {
    const options = { range, readsRange: false, hasTime: () => true };
    const checked = yield* this.#compile(text, wanted, options);
    return checked.compiler.hasAggregates
      ? yield* this.#compile(text, wanted, { ...options, readsRange: true })
      : checked;
  }

  *#compile(
    text: string,
    wanted: Wanted,
    options: CompileOptions,
  ): Work<{ value: Operand; compiler: Compiler }> {
    const [tree, compiler] = [parseExpression(text), new Compiler(this.#columns, this.#names, options)];
    try {
      const value = yield* compiler.compile(tree);
      requireKind(value, wanted);
      return { value, compiler };
    } catch (error) {
      throw error instanceof ExpressionError ? error.locate(text) : error;
    }
  }
}
