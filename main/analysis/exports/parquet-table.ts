import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileWriter, ParquetWriter, type SchemaElement } from 'hyparquet-writer';

const GROUP_ROWS = 10_000;
const GROUP_CHARACTERS = 32 * 1024 * 1024;

interface Cells {
  text: string;
  integer: number;
  real: number;
  flag: boolean;
  /** Milliseconds since 1970. */
  instant: number;
}

const ELEMENTS: Record<keyof Cells, Omit<SchemaElement, 'name'>> = {
  text: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  integer: { type: 'INT64' },
  real: { type: 'DOUBLE' },
  flag: { type: 'BOOLEAN' },
  instant: { type: 'INT64', converted_type: 'TIMESTAMP_MILLIS' },
};

export type Columns = Record<string, keyof Cells>;
export type Row<Of extends Columns> = { [Name in keyof Of]: Cells[Of[Name]] | undefined };

/** One Parquet file, written a row group at a time. Every column may be null. */
export class ParquetTable<Of extends Columns> {
  readonly #columns: [string, keyof Cells][];
  readonly #writer: ParquetWriter;
  #rows: Record<string, unknown>[] = [];
  #characters = 0;

  constructor(path: string, columns: Of) {
    this.#columns = Object.entries(columns);
    mkdirSync(dirname(path), { recursive: true });
    const elements = this.#columns.map(([name, kind]) => ({
      name,
      repetition_type: 'OPTIONAL' as const,
      ...ELEMENTS[kind],
    }));
    this.#writer = new ParquetWriter({
      writer: fileWriter(path),
      schema: [{ name: 'root', num_children: elements.length }, ...elements],
    });
  }

  async add(row: Row<Of>): Promise<void> {
    this.#rows.push(row);
    for (const cell of Object.values(row)) if (typeof cell === 'string') this.#characters += cell.length;
    if (this.#rows.length === GROUP_ROWS || this.#characters > GROUP_CHARACTERS) await this.#writeGroup();
  }

  async finish(): Promise<void> {
    if (this.#rows.length > 0) await this.#writeGroup();
    await this.#writer.finish();
  }

  async #writeGroup(): Promise<void> {
    const columnData = this.#columns.map(([name, kind]) => ({
      name,
      data: this.#rows.map(({ [name]: cell }) =>
        typeof cell === 'number' && kind !== 'real' ? BigInt(Math.round(cell)) : (cell ?? null),
      ),
    }));
    await this.#writer.write({ columnData, rowGroupSize: GROUP_ROWS });
    this.#rows = [];
    this.#characters = 0;
  }
}
