// What many samples come to. A missing value is passed over, and with no value at all the result is missing.
import { inFigures, LimitError, LIMITS } from '../base/limits.ts';

const NAMES = ['first', 'last', 'min', 'max', 'mean', 'sum', 'rms', 'p95', 'count', 'any', 'all'] as const;
export type AggregateName = (typeof NAMES)[number];

export const isAggregate = (name: string): name is AggregateName => NAMES.some((each) => each === name);

/** Those that are the greatest or the least of their samples. */
export const SIGNS: Partial<Record<AggregateName, number>> = { max: 1, any: 1, min: -1, all: -1 };

/** A value and when it came. */
interface Mark {
  value: number;
  timeNs?: number;
}

/** Linear between the two nearest ranks, as NumPy's is. */
export function percentile(sorted: ArrayLike<number>, share: number): number {
  const rank = (sorted.length - 1) * share;
  const [below = NaN, above = NaN] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
  return below + (above - below) * (rank % 1);
}

/** The first row whose value, times `sign`, is the greatest and is above `best`. −1 if there is none. */
function rowOfGreatest(values: Float64Array, count: number, sign: number, best: number): number {
  let row = -1;
  for (let at = 0; at < count; at += 2) {
    const one = sign * (values[at] as number);
    const next = sign * (values[at + 1] as number);
    if (one > best) {
      best = one;
      row = at;
    }
    if (next > best && at + 1 < count) {
      best = next;
      row = at + 1;
    }
  }
  return row;
}

/** The sum of the values that there are, or of their squares, and the row of the largest in size if that is above `largest`. */
function totalOf(values: Float64Array, count: number, isOfSquares: boolean, largest: number) {
  let sum = 0;
  let gaps = 0;
  let row = -1;
  for (let at = 0; at < count; at++) {
    const value = values[at] as number;
    if (Math.abs(value) <= largest) sum += isOfSquares ? value * value : value;
    else if (Number.isNaN(value)) gaps += 1;
    else {
      sum += isOfSquares ? value * value : value;
      largest = Math.abs(value);
      row = at;
    }
  }
  return { sum, found: count - gaps, row };
}

/** How many of some conditions hold. NaN if any is missing. */
function countOf(conditions: Float64Array, count: number): number {
  let even = count % 2 === 1 ? (conditions[count - 1] as number) : 0;
  let odd = 0;
  for (let at = 1; at < count; at += 2) {
    even += conditions[at - 1] as number;
    odd += conditions[at] as number;
  }
  return even + odd;
}

export class Aggregate {
  readonly #name: AggregateName;
  readonly #countsConditions: boolean;
  readonly #kept: Float64Array[] = [];
  #count = 0;
  #sum = 0;
  /** The sample that decides it; of a mean or the like, the largest in size. */
  #mark: Mark | undefined;

  constructor(name: AggregateName, isOfConditions: boolean) {
    this.#countsConditions = name === 'count' && isOfConditions;
    this.#name = this.#countsConditions ? 'sum' : name;
  }

  get result(): Mark {
    const [name, count, sum, mark] = [this.#name, this.#count, this.#sum, this.#mark];
    if (!mark) return { value: name === 'count' ? 0 : NaN };
    if (name === 'p95') return { ...mark, value: percentile(this.#sorted(), 0.95) };
    const totals: Partial<Record<AggregateName, number>> = {
      count,
      sum,
      mean: sum / count,
      rms: Math.sqrt(sum / count),
    };
    return { ...mark, value: totals[name] ?? mark.value };
  }

  /** Whether later samples can no longer change it. */
  get isDecided(): boolean {
    return this.#name === 'first' && this.#mark !== undefined;
  }

  add(values: Float64Array, count: number, timesNs?: Float64Array): void {
    const row = this.#take(values, count);
    if (row >= 0) this.#mark = { value: values[row] as number, timeNs: timesNs?.[row] };
  }

  /** Returns the row that now decides it, or −1. */
  #take(values: Float64Array, count: number): number {
    const [name, mark] = [this.#name, this.#mark];
    const isValue = (value: number) => !Number.isNaN(value);
    if (name === 'first') return mark ? -1 : values.subarray(0, count).findIndex(isValue);
    if (name === 'last') return values.subarray(0, count).findLastIndex(isValue);
    const sign = SIGNS[name];
    if (sign) return rowOfGreatest(values, count, sign, mark ? sign * mark.value : -Infinity);
    // The first that holds is its moment, so after that there is only counting to do.
    const held = this.#countsConditions && mark?.value === 1 ? countOf(values, count) : NaN;
    if (held >= 0) {
      this.#sum += held;
      return -1;
    }
    const { sum, found, row } = totalOf(values, count, name === 'rms', mark ? Math.abs(mark.value) : -1);
    this.#sum += sum;
    this.#count += found;
    if (name === 'p95') this.#kept.push(values.slice(0, count));
    return row;
  }

  #sorted(): Float64Array {
    const all = new Float64Array(this.#kept.reduce((length, part) => length + part.length, 0));
    this.#kept.reduce((at, part) => (all.set(part, at), at + part.length), 0);
    // NaN sorts last.
    return all.sort().subarray(0, this.#count);
  }
}

/** A percentile holds every value. */
export function requireRoom(name: AggregateName, values: number): void {
  if (name === 'p95' && values > LIMITS.percentileValues)
    throw new LimitError(`p95 takes at most ${inFigures(LIMITS.percentileValues)} values`);
}
