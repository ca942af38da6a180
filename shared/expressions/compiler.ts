import { LimitError, LIMITS } from '../base/limits.ts';
import type { TimeRange } from '../data/time-range.ts';
import { Aggregate, isAggregate, requireRoom, SIGNS, type AggregateName } from './aggregates.ts';
import type { Columns } from './columns.ts';
import { ExpressionError, SilentChannelError, suggest } from './error.ts';
import type { Work } from './feed.ts';
import { applyFunction, type SampleFunction } from './functions.ts';
import { splitChannel, type Names } from './names.ts';
import {
  applyOperator,
  commonType,
  commonUnit,
  elementwise,
  originOf,
  requireType,
  type Operand,
} from './operators.ts';
import type { Key, Node } from './parse.ts';
import { Series } from './series.ts';
import { Terms, type Value } from './terms.ts';

export interface CompileOptions {
  range: TimeRange;
  /** Whether aggregates are worked out. If not, each is a missing value of the right type. */
  readsRange: boolean;
  /** How long a rare name may be looked for. */
  hasTime: () => boolean;
}

const numbered = (length: number) => Array.from({ length }, (_, at) => String(at));

function elementOf(vector: Operand, { key, place }: Key): Value {
  const { elements, terms } = vector;
  if (!elements) throw new ExpressionError('Only a vector has elements', place);
  const at = typeof key === 'number' ? key : elements.indexOf(key);
  const term = typeof key === 'number' ? terms.at(at) : terms[at];
  if (term) return { ...vector, terms: [term], elements: undefined };
  throw new ExpressionError(`The vector has no element “${key}”`, place, {
    advice: suggest(String(key), elements),
  });
}

/** Turns one expression's tree into terms. An aggregate is worked out on the way, and becomes a constant. */
export class Compiler {
  readonly terms = new Terms();
  /** Whether the result depends on the whole range, and so changes as a source grows. */
  hasAggregates = false;
  readonly #columns: Columns;
  readonly #names: Names;
  readonly #options: CompileOptions;

  constructor(columns: Columns, names: Names, options: CompileOptions) {
    [this.#columns, this.#names, this.#options] = [columns, names, options];
  }

  *compile(node: Node): Work<Operand> {
    try {
      return { ...(yield* this.#valueOf(node)), place: node.place };
    } catch (error) {
      throw error instanceof LimitError ? new ExpressionError(error.message, node.place) : error;
    }
  }

  *#valueOf(node: Node): Work<Value> {
    const { terms } = this;
    switch (node.type) {
      case 'literal':
        return this.#literal(node.value);
      case 'path': {
        const { leaves, ...named } = yield* this.#names.resolve(node, this.#options.hasTime);
        for (const leaf of leaves) this.#columns.want(named.channel, leaf);
        return { ...named, terms: leaves.map((leaf) => terms.column(named.channel, leaf)) };
      }
      case 'vector':
        return this.#vector(yield* this.#each(node.items));
      case 'element':
        return elementOf(yield* this.compile(node.vector), node.key);
      case 'unary': {
        const operand = yield* this.compile(node.operand);
        const type = node.operator === '!' ? 'condition' : 'number';
        requireType(operand, type);
        return elementwise([operand], { type, unit: operand.unit }, (term) =>
          type === 'condition' ? terms.apply('not', term) : terms.apply('subtract', terms.constant(0), term),
        );
      }
      case 'binary':
        return applyOperator(
          terms,
          node.operator,
          yield* this.compile(node.left),
          yield* this.compile(node.right),
        );
      case 'choice': {
        const test = yield* this.compile(node.test);
        const [yes, no] = [yield* this.compile(node.yes), yield* this.compile(node.no)];
        requireType(test, 'condition');
        const result = { type: commonType(yes, no), unit: commonUnit([yes, no]) };
        return elementwise([test, yes, no], result, (...args) => terms.apply('choose', ...args));
      }
      case 'call': {
        const { name, args } = node;
        if (name === 'age' || name === 'time') return this.#timeOf(name, args[0] ?? node);
        const [x, other] = [yield* this.compile(args[0] ?? node), args[1] && (yield* this.compile(args[1]))];
        return isAggregate(name) && !other
          ? yield* this.#aggregate(name, x)
          : applyFunction(terms, name as SampleFunction, x, other);
      }
    }
  }

  *#each(nodes: Node[]): Work<Operand[]> {
    const operands = [];
    for (const node of nodes) operands.push(yield* this.compile(node));
    return operands;
  }

  #literal(value: number | boolean | string | null): Value {
    const constant = (number: number) => [this.terms.constant(number)];
    if (value === null) return { type: 'number', terms: constant(NaN), isNull: true };
    if (typeof value === 'string')
      return { type: 'text', terms: constant(this.#columns.codeOfLiteral(value)) };
    return { type: typeof value === 'number' ? 'number' : 'condition', terms: constant(Number(value)) };
  }

  /** Vectors in it are joined end to end. */
  #vector(items: Operand[]): Value {
    const { type } = items.reduce((all, item) => ({ ...item, type: commonType(all, item) }));
    const terms = items.flatMap((item) => item.terms);
    if (terms.length > LIMITS.vectorElements)
      throw new LimitError(`A vector has at most ${LIMITS.vectorElements} elements`);
    const unit = items.every((item) => item.unit || item.channel === undefined)
      ? commonUnit(items)
      : undefined;
    return { type, terms, elements: numbered(terms.length), unit, ...originOf(items) };
  }

  #timeOf(name: 'age' | 'time', node: Node): Value {
    const [{ terms }, { feed }] = [this, this.#columns];
    if (node.type !== 'path') throw new ExpressionError(`${name} takes the name of a channel`, node.place);
    const channel = splitChannel(feed, node).id;
    if (!feed.channel(channel)) throw new SilentChannelError(channel, node.place);
    const sinceStart = () => {
      const startNs = terms.constant(feed.plotNsAt(this.#options.range.fromNs));
      return terms.apply(
        'divide',
        terms.apply('subtract', terms.column(channel, 'plotNs'), startNs),
        terms.constant(1e9),
      );
    };
    return {
      type: 'number',
      unit: 's',
      channel,
      terms: [name === 'age' ? terms.age(channel) : sinceStart()],
    };
  }

  /** Of a value that does not change, it is taken over the elements. */
  *#aggregate(name: AggregateName, operand: Operand): Work<Value> {
    const { type, terms, channel: id, unit } = operand;
    const keepsType = name === 'first' || name === 'last';
    const isTest = name === 'any' || name === 'all';
    if (isTest) requireType(operand, 'condition');
    else if (!keepsType && name !== 'count') requireType(operand, 'number');
    const aggregates = (id === undefined ? [undefined] : terms).map(
      () => new Aggregate(name, type === 'condition'),
    );
    const channel = id === undefined ? undefined : this.#columns.feed.channel(id);
    if (id === undefined || !channel) {
      const values = Float64Array.from(terms, (term) => (term.op === 'constant' ? term.value : NaN));
      // An element that is missing leaves the whole unknown, lest a check of all joints pass on some.
      if (name === 'count' || !values.includes(NaN)) aggregates[0]?.add(values, values.length);
    } else if (this.#options.readsRange) {
      const series = new Series(this.#columns, id, channel, terms, this.#options.range);
      requireRoom(name, (series.end - series.start) * terms.length);
      for (const rows of series.read()) {
        rows?.columns.forEach((values, at) => aggregates[at]?.add(values, rows.count, rows.timeNs));
        if (rows && aggregates.every(({ isDecided }) => isDecided)) break;
        yield;
      }
    }
    this.hasAggregates ||= id !== undefined;
    const results = aggregates.map(({ result }) => result);
    const sign = SIGNS[name] ?? 1;
    const deciding = results.reduce((best, each) => (sign * each.value > sign * best.value ? each : best));
    return {
      type: keepsType || isTest ? type : 'number',
      terms: results.map(({ value }) => this.terms.constant(value)),
      elements: id === undefined ? undefined : operand.elements,
      unit: name === 'count' ? undefined : unit,
      momentNs: deciding.timeNs ?? operand.momentNs,
    };
  }
}
