// What many samples come to. A missing value is passed over, and with no value at all the result is missing.
import { inFigures, LimitError, LIMITS } from '../base/limits.ts';

const NAMES = ['first', 'last', 'min', 'max', 'mean', 'sum', 'rms', 'p95', 'count', 'any', 'all'] as const;
export type AggregateName = (typeof NAMES)[number];

export const isAggregate = (name: string): name is AggregateName => NAMES.some((each) => each === name);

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

export class Aggregate {
  readonly #name: AggregateName;
  readonly #kept: Float64Array[] = [];
  #count = 0;
  #sum = 0;
  #squares = 0;
  #first: Mark = { value: NaN };
  #last: Mark = { value: NaN };
  #least: Mark = { value: Infinity };
  #greatest: Mark = { value: -Infinity };

  constructor(name: AggregateName) {
    this.#name = name;
  }

  /** With the time of the sample that decided it; of a mean or the like, that of the largest in size. */
  get result(): Mark {
    const [name, count, least, greatest] = [this.#name, this.#count, this.#least, this.#greatest];
    if (count === 0) return { value: name === 'count' ? 0 : NaN };
    const { timeNs } = -least.value > greatest.value ? least : greatest;
    switch (name) {
      case 'first':
        return this.#first;
      case 'last':
        return this.#last;
      case 'min':
      case 'all':
        return least;
      case 'max':
      case 'any':
        return greatest;
      case 'count':
        return { value: count, timeNs: this.#last.timeNs };
      case 'sum':
        return { value: this.#sum, timeNs };
      case 'mean':
        return { value: this.#sum / count, timeNs };
      case 'rms':
        return { value: Math.sqrt(this.#squares / count), timeNs };
      case 'p95':
        return { value: percentile(this.#sorted(), 0.95), timeNs };
    }
  }

  /** Whether later samples can no longer change it. */
  get isDecided(): boolean {
    return this.#name === 'first' && this.#count > 0;
  }

  add(values: Float64Array, count: number, timesNs?: Float64Array): void {
    let [found, sum, squares, lastAt, leastAt, greatestAt] = [0, 0, 0, -1, -1, -1];
    let [least, greatest] = [this.#least.value, this.#greatest.value];
    for (let at = 0; at < count; at++) {
      const value = values[at] as number;
      if (Number.isNaN(value)) continue;
      found += 1;
      sum += value;
      squares += value * value;
      lastAt = at;
      if (value < least) {
        least = value;
        leastAt = at;
      }
      if (value > greatest) {
        greatest = value;
        greatestAt = at;
      }
    }
    if (found === 0) return;
    const markAt = (at: number) => ({ value: values[at] as number, timeNs: timesNs?.[at] });
    if (this.#count === 0) this.#first = markAt(values.findIndex((value) => !Number.isNaN(value)));
    if (leastAt >= 0) this.#least = markAt(leastAt);
    if (greatestAt >= 0) this.#greatest = markAt(greatestAt);
    this.#last = markAt(lastAt);
    this.#count += found;
    this.#sum += sum;
    this.#squares += squares;
    if (this.#name === 'p95') this.#kept.push(values.slice(0, count));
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
