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
  private readonly columns: readonly Column[];
  private cells = new Float64Array(8);
  private rows = 0;

  constructor(...columns: Column[]) {
    this.columns = columns;
  }

  get length(): number {
    return this.rows;
  }

  append(row: Row<Column>): void {
    let at = this.rows++ * this.columns.length;
    if (at + this.columns.length > this.cells.length) {
      const grown = new Float64Array(this.cells.length * 2 + this.columns.length);
      grown.set(this.cells);
      this.cells = grown;
    }
    for (const column of this.columns) this.cells[at++] = row[column];
  }

  /** NaN outside the table. */
  get(index: number, column: Column): number {
    return index < this.rows ? (this.cells[this.cell(index, column)] ?? NaN) : NaN;
  }

  set(index: number, column: Column, value: number): void {
    this.cells[this.cell(index, column)] = value;
  }

  add(index: number, column: Column, amount: number): void {
    const at = this.cell(index, column);
    this.cells[at] = (this.cells[at] ?? 0) + amount;
  }

  row(index: number): Row<Column> | undefined {
    if (index < 0 || index >= this.rows) return undefined;
    const row = {} as Row<Column>;
    let at = index * this.columns.length;
    for (const column of this.columns) row[column] = this.cells[at++] ?? NaN;
    return row;
  }

  /** How many rows have at most `limit` in an ascending column. */
  countUpTo(column: Column, limit: number): number {
    const { cells, rows } = this;
    const [stride, first] = [this.columns.length, this.columns.indexOf(column)];
    // The fold nearly always asks about the present.
    if ((cells[(rows - 1) * stride + first] ?? Infinity) <= limit) return rows;
    return countAtMost(rows, (index) => cells[index * stride + first] ?? NaN, limit);
  }

  /** The last row that has at most `limit` in an ascending column. */
  latest(column: Column, limit: number): Row<Column> | undefined {
    return this.row(this.countUpTo(column, limit) - 1);
  }

  private cell(index: number, column: Column): number {
    return index * this.columns.length + this.columns.indexOf(column);
  }
}
