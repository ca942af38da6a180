import { countAtMost } from './table.ts';

/** Values in the order of their times. It holds objects, so it is for things that happen rarely. */
export class History<Value> {
  private readonly timesNs: number[] = [];
  private readonly values: Value[] = [];

  append(timeNs: number, value: Value): void {
    this.timesNs.push(timeNs);
    this.values.push(value);
  }

  countUpTo(timeNs: number): number {
    return countAtMost(this.timesNs.length, (index) => this.timesNs[index] ?? Infinity, timeNs);
  }

  /** The newest value at a time, or of all. */
  at(timeNs = Infinity): Value | undefined {
    return this.values[this.countUpTo(timeNs) - 1];
  }

  /** The values after `afterNs` and up to `timeNs`. */
  between(afterNs: number, timeNs: number): Value[] {
    return this.values.slice(this.countUpTo(afterNs), this.countUpTo(timeNs));
  }

  timesUpTo(timeNs: number): number[] {
    return this.timesNs.slice(0, this.countUpTo(timeNs));
  }

  /** The nearest time after (1) or before (−1) a time. */
  neighbour(timeNs: number, direction: 1 | -1): number | undefined {
    return this.timesNs[direction > 0 ? this.countUpTo(timeNs) : this.countUpTo(timeNs - 1) - 1];
  }

  /** The last `limit` values up to a time, oldest first. */
  upTo(timeNs: number, limit = Infinity): Value[] {
    const end = this.countUpTo(timeNs);
    return this.values.slice(Math.max(0, end - limit), end);
  }
}
