import { countAtMost } from './table.ts';

/** Values in the order of their times. It holds objects, so it is for things that happen rarely. */
export class History<Value> {
  readonly #timesNs: number[] = [];
  readonly #values: Value[] = [];

  append(timeNs: number, value: Value): void {
    this.#timesNs.push(timeNs);
    this.#values.push(value);
  }

  countUpTo(timeNs: number): number {
    return countAtMost(this.#timesNs.length, (index) => this.#timesNs[index] ?? Infinity, timeNs);
  }

  /** The newest value at a time, or of all. */
  at(timeNs = Infinity): Value | undefined {
    return this.#values[this.countUpTo(timeNs) - 1];
  }

  /** The last `limit` values up to a time, oldest first. */
  upTo(timeNs: number, limit = Infinity): Value[] {
    const end = this.countUpTo(timeNs);
    return this.#values.slice(Math.max(0, end - limit), end);
  }
}
