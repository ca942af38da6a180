import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileWriter, ParquetWriter, type SchemaElement } from 'hyparquet-writer';

const GROUP_ROWS = 10_000;
const GROUP_CHARACTERS = 32 * 1024 * 1024;
/** What an element of a list counts as. */
const ELEMENT_CHARACTERS = 32;

interface Scalars {
  text: string;
  integer: number;
  real: number;
  single: number;
  flag: boolean;
  /** Milliseconds since 1970. */
  instant: number;
}

interface Cells extends Scalars {
  texts: string[];
  integers: number[];
  reals: number[];
  singles: number[];
  planes: number[][][];
}

/** What a list holds, and in how many lists. */
const LISTS: Partial<Record<keyof Cells, [keyof Scalars, depth: number]>> = {
  texts: ['text', 1],
  integers: ['integer', 1],
  reals: ['real', 1],
  singles: ['single', 1],
  planes: ['real', 3],
};

const ELEMENTS: Record<keyof Scalars, Omit<SchemaElement, 'name'>> = {
  text: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  integer: { type: 'INT64' },
  real: { type: 'DOUBLE' },
  single: { type: 'FLOAT' },
  flag: { type: 'BOOLEAN' },
  instant: { type: 'INT64', converted_type: 'TIMESTAMP_MILLIS' },
};

function elementsOf(name: string, kind: keyof Scalars, depth: number): SchemaElement[] {
  if (depth === 0) return [{ name, repetition_type: 'OPTIONAL', ...ELEMENTS[kind] }];
  return [
    { name, repetition_type: 'OPTIONAL', converted_type: 'LIST', num_children: 1 },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    ...elementsOf('element', kind, depth - 1),
  ];
}

const LONGS: (keyof Cells)[] = ['integer', 'integers', 'instant'];
const asLongs = (cell: unknown): unknown =>
  Array.isArray(cell) ? cell.map(asLongs) : typeof cell === 'number' ? BigInt(Math.round(cell)) : cell;

export type Columns = Record<string, keyof Cells>;
export type Row<Of extends Columns> = { [Name in keyof Of]: Cells[Of[Name]] | undefined };

/** One Parquet file, written a row group at a time. Every column may be null. */
export class ParquetTable<Of extends Columns> {
  readonly #columns: [string, keyof Cells][];
  readonly #writer: ParquetWriter;
  #rows: Record<string, unknown>[] = [];
  #characters = 0;

  constructor(path: string, columns: Of, metadata: Record<string, string> = {}) {
    this.#columns = Object.entries(columns);
    mkdirSync(dirname(path), { recursive: true });
    const elements = this.#columns.flatMap(([name, kind]) =>
      elementsOf(name, ...(LISTS[kind] ?? [kind as keyof Scalars, 0])),
    );
    this.#writer = new ParquetWriter({
      writer: fileWriter(path),
      schema: [{ name: 'root', num_children: this.#columns.length }, ...elements],
      kvMetadata: Object.entries(metadata).map(([key, value]) => ({ key, value })),
    });
  }

  async add(row: Row<Of>): Promise<void> {
    this.#rows.push(row);
    for (const cell of Object.values(row))
      this.#characters +=
        typeof cell === 'string' ? cell.length : Array.isArray(cell) ? ELEMENT_CHARACTERS * cell.length : 0;
    if (this.#rows.length === GROUP_ROWS || this.#characters > GROUP_CHARACTERS) await this.#writeGroup();
  }

  async finish(): Promise<void> {
    if (this.#rows.length > 0) await this.#writeGroup();
    await this.#writer.finish();
  }

  async #writeGroup(): Promise<void> {
    const columnData = this.#columns.map(([name, kind]) => ({
      name,
      data: this.#rows.map(({ [name]: cell }) => (LONGS.includes(kind) ? asLongs(cell) : cell) ?? null),
    }));
    await this.#writer.write({ columnData, rowGroupSize: GROUP_ROWS });
    this.#rows = [];
    this.#characters = 0;
  }
}
