import type { Table } from '../tables/table.ts';
import type { Work } from './feed.ts';
import type { Rows, Series } from './series.ts';

/** From the arrival of the first sample in which a condition holds to that of the first in which it no longer does. */
export interface Span {
  fromNs: number;
  /** Infinity while it still holds. */
  toNs: number;
}

/** A vector of conditions holds where any of them does. */
function holdsAt({ columns }: Rows, row: number): boolean {
  for (const column of columns) if (column[row] === 1) return true;
  return false;
}

/** Where a condition holds, kept up with a source as it grows. */
export class Spans {
  readonly #series: Series;
  /** When it began to hold and when it ceased, in turns. */
  readonly #changes: Table<'timeNs'>;
  /** Those among the samples that may yet change. */
  #unsettled: number[] = [];
  #next: number;

  constructor(series: Series, changes: Table<'timeNs'>) {
    [this.#series, this.#changes, this.#next] = [series, changes, series.start];
  }

  get count(): number {
    return Math.ceil((this.#changes.length + this.#unsettled.length) / 2);
  }

  /** How many of them began in samples that are final. */
  get settledCount(): number {
    return Math.ceil(this.#changes.length / 2);
  }

  at(number: number): Span {
    return { fromNs: this.#change(2 * number), toNs: this.#change(2 * number + 1) };
  }

  /** How many began by a time. */
  countUpTo(timeNs: number): number {
    const unsettled = this.#unsettled.filter((changeNs) => changeNs <= timeNs).length;
    return Math.ceil((this.#changes.countUpTo('timeNs', timeNs) + unsettled) / 2);
  }

  *catchUp(): Work<void> {
    const [changes, unsettled] = [this.#changes, [] as number[]];
    let isHolding = changes.length % 2 === 1;
    for (const rows of this.#series.read(this.#next)) {
      for (let row = 0; rows && row < rows.count; row++) {
        if (holdsAt(rows, row) === isHolding) continue;
        isHolding = !isHolding;
        const timeNs = rows.timeNs[row] as number;
        if (row >= rows.settled) unsettled.push(timeNs);
        else {
          changes.append({ timeNs });
          this.#unsettled = [];
        }
      }
      if (rows?.settled) this.#next = (rows.indexes[rows.settled - 1] as number) + 1;
      yield;
    }
    this.#unsettled = unsettled;
  }

  #change(number: number): number {
    const { length } = this.#changes;
    return number < length
      ? this.#changes.get(number, 'timeNs')
      : (this.#unsettled[number - length] ?? Infinity);
  }
}
