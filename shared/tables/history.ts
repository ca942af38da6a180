import type { Static, TSchema } from 'typebox';
import { readJson, type Pages } from './pages.ts';
import type { Row, Table } from './table.ts';

/** How a value gets into the pages and out again. */
export interface Encoding<Value> {
  write(value: Value): number;
  read(ref: number, timeNs: number): Value;
}

export const asJson = <Schema extends TSchema>(pages: Pages, schema: Schema): Encoding<Static<Schema>> => ({
  write: (value) => pages.write(JSON.stringify(value)),
  read: (ref) => readJson(pages, schema, ref),
});

/**
 * Values in the order of their times, each with a row in `index`. A value that can still change is held in memory
 * until it is released; any other is read from the pages when it is asked for.
 */
export class History<Value, Column extends string = never> {
  readonly index: Table<'timeNs' | 'ref' | Column>;
  readonly #encoding: Encoding<Value>;
  readonly #held = new Map<number, Value>();
  /** The refs of the values that were held when it was saved. */
  readonly #savedRefs: Map<number, number>;
  #newest: { row: number; value: Value } | undefined;
  #lastRead: { row: number; value: Value } | undefined;

  constructor(
    index: History<Value, Column>['index'],
    encoding: Encoding<Value>,
    held: [number, number][] = [],
  ) {
    [this.index, this.#encoding, this.#savedRefs] = [index, encoding, new Map(held)];
  }

  get length(): number {
    return this.index.length;
  }

  append(timeNs: number, value: Value, cells?: Row<Column>): void {
    this.#newest = { row: this.#addRow(timeNs, this.#encoding.write(value), cells), value };
  }

  /** Appends a value that will change. Returns its row. */
  begin(timeNs: number, value: Value, cells?: Row<Column>): number {
    const row = this.#addRow(timeNs, NaN, cells);
    this.#held.set(row, value);
    return row;
  }

  /** Lets a value be changed again. */
  hold(row: number): Value | undefined {
    const value = this.get(row);
    if (value !== undefined) this.#held.set(row, value);
    return value;
  }

  release(row: number): void {
    const value = this.#held.get(row);
    if (value === undefined) return;
    this.index.set(row, 'ref', this.#encoding.write(value));
    this.#held.delete(row);
    this.#savedRefs.delete(row);
  }

  held(row: number): Value | undefined {
    return this.#held.get(row);
  }

  /** Whether it could still change, or could when it was saved. */
  isHeld(row: number): boolean {
    return this.#held.has(row) || this.#savedRefs.has(row);
  }

  get(row: number): Value | undefined {
    const held = this.#held.size > 0 ? this.#held.get(row) : undefined;
    if (held !== undefined || !(row >= 0 && row < this.length)) return held;
    if (this.#newest?.row === row) return this.#newest.value;
    if (this.#lastRead?.row === row) return this.#lastRead.value;
    const ref = this.#savedRefs.get(row) ?? this.index.get(row, 'ref');
    const read = { row, value: this.#encoding.read(ref, this.timeOf(row)) };
    if (row === this.length - 1) this.#newest = read;
    else this.#lastRead = read;
    return read.value;
  }

  /** NaN outside it. */
  timeOf(row: number): number {
    return this.index.get(row, 'timeNs');
  }

  countUpTo(timeNs: number): number {
    return this.index.countUpTo('timeNs', timeNs);
  }

  /** The newest value at a time, or of all. */
  at(timeNs = Infinity): Value | undefined {
    return this.get((timeNs === Infinity ? this.length : this.countUpTo(timeNs)) - 1);
  }

  *each(rows: Iterable<number>): Generator<Value> {
    for (const row of rows) {
      const value = this.get(row);
      if (value !== undefined) yield value;
    }
  }

  /** The values after `afterNs` and up to `timeNs`. */
  between(afterNs: number, timeNs: number): Generator<Value> {
    return this.each(rowsIn(this.countUpTo(afterNs), this.countUpTo(timeNs)));
  }

  /** The last `limit` values up to a time, oldest first. */
  upTo(timeNs: number, limit = Infinity): Value[] {
    const end = this.countUpTo(timeNs);
    return [...this.each(rowsIn(Math.max(0, end - limit), end))];
  }

  /** The nearest time after (1) or before (−1) a time. */
  neighbour(timeNs: number, direction: 1 | -1): number | undefined {
    return this.index.row(direction > 0 ? this.countUpTo(timeNs) : this.countUpTo(timeNs - 1) - 1)?.timeNs;
  }

  /** Writes the values that are held, and leaves them so. Returns the row and the ref of each. */
  saveHeld(): [number, number][] {
    const refs = new Map(this.#savedRefs);
    for (const [row, value] of this.#held) refs.set(row, this.#encoding.write(value));
    return [...refs];
  }

  #addRow(timeNs: number, ref: number, cells: Row<Column> | undefined): number {
    this.index.append(Object.assign({ timeNs, ref }, cells));
    return this.length - 1;
  }
}

export function* rowsIn(start: number, end: number): Generator<number> {
  for (let row = start; row < end; row++) yield row;
}
