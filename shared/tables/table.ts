import type { Pages } from './pages.ts';

/** How many of `count` ascending values are at most `limit`. */
export function countAtMost(count: number, valueAt: (index: number) => number, limit: number): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (valueAt(middle) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The same, where each value is costly to get: the search widens from a guess at the answer. */
export function countAtMostNear(
  guess: number,
  count: number,
  valueAt: (index: number) => number,
  limit: number,
): number {
  let [low, high] = [0, count];
  for (let at = Math.max(0, Math.min(guess, count - 1)), reach = 1; low <= at && at < high; reach *= 2) {
    const isWithin = valueAt(at) <= limit;
    if (isWithin) low = at + 1;
    else high = at;
    at += isWithin ? reach : -reach;
  }
  return low + countAtMost(high - low, (index) => valueAt(low + index), limit);
}

/** The multiple of the highest power of two from `start` to before `start + length`, or nearly the highest. */
function roundestIn(start: number, length: number): number {
  const step = 2 ** Math.ceil(Math.log2(length));
  const multiple = Math.ceil(start / step) * step;
  return multiple < start + length ? multiple : multiple - step / 2;
}

export type Row<Column extends string> = Record<Column, number>;

export interface SavedTable {
  columns: string[];
  rows: number;
  /** The ref of each page. */
  pages: number[];
}

/** It is part of the stored format. */
const PAGE_ROWS = 512;
/** A table whose older rows change keeps this many full pages in memory, so that they are seldom written twice. */
const REVISED_PAGES = 16;
const NO_CELLS = new Float64Array();

/** `indexOf` is a call that is not inlined, and this is asked several times for each frame. */
function numberOf(columns: readonly string[], column: string): number {
  let number = 0;
  while (number < columns.length && columns[number] !== column) number += 1;
  return number;
}

const bytesOf = ({ buffer }: Float64Array, cells: number) => new Uint8Array(buffer, 0, 8 * cells);

/** Rows of numbers, with no object per row. Only the newest page stays in memory. */
export class Table<Column extends string> {
  readonly #pages: Pages;
  readonly #columns: readonly Column[];
  readonly #refs: number[];
  #rows: number;
  /** The rows from `#tailStart` on. */
  #tail = NO_CELLS;
  #tailStart: number;
  /** Full pages that have changed since they were written. It is made when the first does. */
  #revised: Map<number, Float64Array> | undefined;
  #lastRead: { number: number; cells: Float64Array } | undefined;

  constructor(pages: Pages, columns: readonly Column[], saved?: SavedTable) {
    [this.#pages, this.#columns, this.#refs] = [pages, columns, [...(saved?.pages ?? [])]];
    this.#rows = this.#tailStart = saved?.rows ?? 0;
    if (saved && (saved.columns.join() !== columns.join() || saved.pages.length !== this.#pageCount))
      pages.reject(`a table has other columns or pages than those of ${columns.join(', ')}`);
  }

  get length(): number {
    return this.#rows;
  }

  append(row: Row<Column>): void {
    const width = this.#columns.length;
    let at = (this.#rows - this.#tailStart) * width;
    if (at + width > this.#tail.length) at = this.#makeRoom();
    for (const column of this.#columns) this.#tail[at++] = row[column];
    this.#rows += 1;
  }

  /** Adds a row where it belongs in an ascending column, which has to be near the end. Returns its index. */
  insert(column: Column, row: Row<Column>): number {
    let index = this.#rows;
    this.append(row);
    for (; index > 0 && this.get(index - 1, column) > row[column]; index--)
      for (const each of this.#columns) {
        this.set(index, each, this.get(index - 1, each));
        this.set(index - 1, each, row[each]);
      }
    return index;
  }

  /** NaN outside the table. */
  get(index: number, column: Column): number {
    return index >= 0 && index < this.#rows ? this.#cell(index, numberOf(this.#columns, column)) : NaN;
  }

  set(index: number, column: Column, value: number): void {
    this.#writable(index)[this.#placeOf(index, column)] = value;
  }

  add(index: number, column: Column, amount: number): void {
    const cells = this.#writable(index);
    const at = this.#placeOf(index, column);
    cells[at] = (cells[at] ?? 0) + amount;
  }

  row(index: number): Row<Column> | undefined {
    if (!(index >= 0 && index < this.#rows)) return undefined;
    const row = {} as Row<Column>;
    const cells = this.#pageOf(index);
    let at = (index % PAGE_ROWS) * this.#columns.length;
    for (const column of this.#columns) row[column] = cells[at++] ?? NaN;
    return row;
  }

  column(column: Column): number[] {
    return Array.from({ length: this.#rows }, (_, index) => this.get(index, column));
  }

  /** How many rows have at most `limit` in an ascending column. */
  countUpTo(column: Column, limit: number): number {
    const rows = this.#rows;
    const number = numberOf(this.#columns, column);
    // The fold nearly always asks about the present.
    if (rows === 0 || limit === Infinity || this.#cell(rows - 1, number) <= limit) return rows;
    const start =
      this.#tailStart < rows && this.#cell(this.#tailStart, number) <= limit ? this.#tailStart : 0;
    return start + countAtMost(rows - start, (index) => this.#cell(start + index, number), limit);
  }

  /** The last row that has at most `limit` in an ascending column. */
  latest(column: Column, limit: number): Row<Column> | undefined {
    return this.row(this.countUpTo(column, limit) - 1);
  }

  /**
   * The rows in a range of an ascending column. If they are more than `parts`, one in each part of the range: mostly the
   * same ones as the range moves or is zoomed, so that what was read for them can be kept.
   */
  sample(column: Column, from: number, to: number, parts: number): number[] {
    const [start, end] = [this.countUpTo(column, Math.ceil(from) - 1), this.countUpTo(column, to)];
    if (end - start <= parts) return Array.from({ length: Math.max(0, end - start) }, (_, at) => start + at);
    const [rows, span] = [[] as number[], Math.max(1, to - from) / parts];
    const valueAt = (row: number) => this.get(row, column);
    const firstFrom = (value: number, guess: number) =>
      countAtMostNear(guess, end, valueAt, Math.ceil(value) - 1);
    for (let row = start; row < end;) {
      const partStart = from + span * Math.floor((valueAt(row) - from) / span);
      const next = Math.max(row + 1, firstFrom(partStart + span, row));
      const chosen = firstFrom(roundestIn(partStart, span), row);
      rows.push(chosen > row && chosen < next ? chosen : row);
      row = next;
    }
    return rows;
  }

  /** Writes what is only in memory, and leaves the table as it is. */
  save(): SavedTable {
    const [pages, width] = [[...this.#refs], this.#columns.length];
    for (const [number, cells] of this.#revised ?? []) pages[number] = this.#write(cells);
    if (this.#rows > this.#tailStart)
      pages[this.#pageCount - 1] = this.#write(this.#tail, (this.#rows - this.#tailStart) * width);
    return { columns: [...this.#columns], rows: this.#rows, pages };
  }

  get #pageCount(): number {
    return Math.ceil(this.#rows / PAGE_ROWS);
  }

  #cell(index: number, column: number): number {
    return this.#pageOf(index)[(index % PAGE_ROWS) * this.#columns.length + column] ?? NaN;
  }

  #pageOf(index: number): Float64Array {
    return index >= this.#tailStart ? this.#tail : this.#page(Math.floor(index / PAGE_ROWS));
  }

  #page(number: number): Float64Array {
    if (this.#lastRead?.number !== number) {
      const cells = this.#revised?.get(number) ?? this.#pages.readNumbers(this.#refs[number] ?? NaN);
      if (cells.length !== Math.min(PAGE_ROWS, this.#tailStart - number * PAGE_ROWS) * this.#columns.length)
        this.#pages.reject('a page of a table has the wrong length');
      this.#lastRead = { number, cells };
    }
    return this.#lastRead.cells;
  }

  #write(cells: Float64Array, count = cells.length): number {
    return this.#pages.write(bytesOf(cells, count));
  }

  #placeOf(index: number, column: Column): number {
    return (index % PAGE_ROWS) * this.#columns.length + numberOf(this.#columns, column);
  }

  #writable(index: number): Float64Array {
    if (index >= this.#tailStart) return this.#tail;
    const number = Math.floor(index / PAGE_ROWS);
    let cells = this.#revised?.get(number);
    if (!cells) this.#keepRevised(number, (cells = this.#page(number).slice()));
    return cells;
  }

  #keepRevised(number: number, cells: Float64Array): void {
    const revised = (this.#revised ??= new Map<number, Float64Array>()).set(number, cells);
    this.#lastRead = undefined;
    const [oldest] = revised;
    if (!oldest || revised.size <= REVISED_PAGES) return;
    this.#refs[oldest[0]] = this.#write(oldest[1]);
    revised.delete(oldest[0]);
  }

  /** Returns where in the tail the next row goes. */
  #makeRoom(): number {
    const [width, held] = [this.#columns.length, this.#rows % PAGE_ROWS];
    const last = this.#pageCount - 1;
    if (held === 0 && this.#rows > this.#tailStart) {
      if (this.#revised) this.#keepRevised(last, this.#tail);
      else this.#refs[last] = this.#write(this.#tail);
    }
    const tail = new Float64Array(Math.min(PAGE_ROWS, 2 * this.#rows + 2) * width);
    if (held > 0) {
      // A table that was saved goes on in its last page.
      tail.set(this.#pageOf(this.#rows - 1));
      this.#revised?.delete(last);
      this.#lastRead = undefined;
    }
    [this.#tail, this.#tailStart] = [tail, this.#rows - held];
    return held * width;
  }
}
