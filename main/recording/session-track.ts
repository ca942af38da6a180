import type { Pages } from '#shared/tables/pages.ts';
import type { Table } from '#shared/tables/table.ts';
import type { Tables } from '#shared/tables/tables.ts';
import type { Encoding, RawRecord } from './entry-codec.ts';
import { Track } from './track.ts';

/** Small records lie scattered among those of other sessions, in compressed chunks, so they are worth copying. */
const LARGEST_COPIED_BYTES = 4096;

/** One session's share of a topic. A large record stays in the source that holds them all. */
export class SessionTrack extends Track {
  readonly firstIndex = 0;
  readonly #pages: Pages;
  /** `ref` is −1 for a record that was not copied. */
  readonly #rows: Table<'timeNs' | 'ref'>;
  readonly #readWhole: (timeNs: number) => RawRecord | undefined;

  constructor(
    tables: Tables,
    topic: string,
    encoding: Encoding,
    readWhole: (timeNs: number) => RawRecord | undefined,
  ) {
    super(topic, encoding);
    [this.#pages, this.#readWhole] = [tables.pages, readWhole];
    this.#rows = tables.table('records', 'timeNs', 'ref');
  }

  get length(): number {
    return this.#rows.length;
  }

  append(timeNs: number, data: Uint8Array): void {
    this.#rows.append({ timeNs, ref: data.length <= LARGEST_COPIED_BYTES ? this.#pages.write(data) : -1 });
  }

  countUpTo(timeNs: number): number {
    return this.#rows.countUpTo('timeNs', timeNs);
  }

  timeAt(index: number): number | undefined {
    return this.#rows.row(index)?.timeNs;
  }

  *readRaw(from: number, to: number): Generator<RawRecord> {
    const { topic, encoding } = this;
    for (let index = Math.max(0, from), row; index < to && (row = this.#rows.row(index)); index++) {
      const { timeNs, ref } = row;
      const bytes = ref < 0 ? undefined : this.#pages.readBytes(ref);
      const raw = bytes
        ? { topic, encoding, timeNs, bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length) }
        : this.#readWhole(timeNs);
      if (raw?.timeNs === timeNs) yield raw;
    }
  }
}
