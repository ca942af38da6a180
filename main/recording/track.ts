import type { StudioRecord } from '#shared/data/records.ts';
import { decodeRecord, type Encoding, type RawRecord } from './entry-codec.ts';

const STRETCH_RECORDS = 256;

/** The records of one topic, numbered from 0. */
export abstract class Track {
  readonly topic: string;
  readonly encoding: Encoding;

  constructor(topic: string, encoding: Encoding) {
    [this.topic, this.encoding] = [topic, encoding];
  }

  abstract get length(): number;

  /** The oldest record that has not been dropped with its segment. */
  abstract get firstIndex(): number;

  abstract append(timeNs: number, data: Uint8Array): void;

  /** How many records have arrived by a time; dropped ones always count. Within `toleranceNs` it may be an estimate. */
  abstract countUpTo(timeNs: number, toleranceNs?: number): number;

  /** The same for many times, which ascend. */
  countsUpTo(timesNs: Float64Array, toleranceNs?: number): Float64Array {
    return timesNs.map((timeNs) => this.countUpTo(timeNs, toleranceNs));
  }

  abstract timeAt(index: number): number | undefined;

  /** The records in `[from, to)` that are still held. Their bytes are valid until the next append. */
  abstract readRaw(from: number, to: number): Generator<RawRecord>;

  /** Where the records that are best read together with `from` end, and bytes that hold them all, if they lie together. */
  stretchAt(from: number, to: number): { end: number; bytes?: Buffer } {
    return { end: Math.min(to, from + STRETCH_RECORDS) };
  }

  at(index: number): StudioRecord | undefined {
    const [record] = this.read(index, index + 1);
    return record;
  }

  *read(from: number, to: number): Generator<StudioRecord> {
    for (const raw of this.readRaw(from, to)) yield decodeRecord(raw);
  }
}
