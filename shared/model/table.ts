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

type Row<Column extends string> = Record<Column, number>;

/** Append-only rows of numbers in one typed array: there is no object per row. */
export class Table<Column extends string> {
  readonly #columns: readonly Column[];
  #cells = new Float64Array(64);
  #length = 0;

  constructor(...columns: Column[]) {
    this.#columns = columns;
  }

  get length(): number {
    return this.#length;
  }

  append(row: Row<Column>): void {
    let at = this.#length++ * this.#columns.length;
    if (at + this.#columns.length > this.#cells.length) {
      const grown = new Float64Array(this.#cells.length * 2);
      grown.set(this.#cells);
      this.#cells = grown;
    }
    for (const column of this.#columns) this.#cells[at++] = row[column];
  }

  /** NaN outside the table. */
  get(index: number, column: Column): number {
    return index < this.#length ? (this.#cells[this.#cell(index, column)] ?? NaN) : NaN;
  }

  set(index: number, column: Column, value: number): void {
    this.#cells[this.#cell(index, column)] = value;
  }

  row(index: number): Row<Column> | undefined {
    if (index < 0 || index >= this.#length) return undefined;
    return Object.fromEntries(
      this.#columns.map((column) => [column, this.get(index, column)]),
    ) as Row<Column>;
  }

  /** How many rows have at most `limit` in an ascending column. */
  countUpTo(column: Column, limit: number): number {
    return countAtMost(this.#length, (index) => this.get(index, column), limit);
  }

  /** The last row that has at most `limit` in an ascending column. */
  latest(column: Column, limit: number): Row<Column> | undefined {
    return this.row(this.countUpTo(column, limit) - 1);
  }

  #cell(index: number, column: Column): number {
    return index * this.#columns.length + this.#columns.indexOf(column);
  }
}
