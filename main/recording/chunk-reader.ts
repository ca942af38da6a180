import { LRUCache } from 'lru-cache';
import { MIB } from '#shared/base/limits.ts';
import { COMPRESSIONS, decompress } from './compression.ts';
import {
  INDEX_ENTRY_BYTES,
  INDEX_PREFIX_BYTES,
  MESSAGE,
  MessageFields,
  readChunkIndex,
  recordEnd,
  viewOf,
  type ChunkIndex,
  type ChunkPlace,
  type Epoch,
} from './mcap-layout.ts';
import type { SegmentSet } from './segment-set.ts';

/** One topic's share of a chunk. */
export interface ChunkRow extends ChunkPlace {
  segment: number;
  /** The topic's number in that segment. */
  channelId: number;
  /** The time of its first record, and how many it has. */
  timeNs: number;
  count: number;
  /** 1 if the chunk has no other records and is followed by a sound index of them, and otherwise 0. */
  hasIndex: number;
}

/** Reads the chunks of a source's segments, and keeps those indexes and unpacked chunks that were used last. */
export class ChunkReader {
  readonly #segments: SegmentSet;
  readonly #epoch: Epoch;
  readonly #indexes = new LRUCache<string, ChunkIndex>({
    maxSize: 8 * MIB,
    sizeCalculation: ({ timesNs }) => 400 + 12 * timesNs.length,
  });
  readonly #unpacked = new LRUCache<string, Buffer>({
    maxSize: 16 * MIB,
    // A larger chunk is kept too, alone.
    sizeCalculation: ({ length }) => Math.min(16 * MIB, 400 + length),
  });

  constructor(segments: SegmentSet, epoch: Epoch) {
    [this.#segments, this.#epoch] = [segments, epoch];
  }

  /** A part of the chunk's records. It is not to be changed. */
  read(row: ChunkRow, offset: number, length: number): Buffer {
    const { segment, recordsOffset, storedBytes, recordsBytes } = row;
    const compression = COMPRESSIONS[row.compression];
    if (!compression) return this.#segments.read(segment, recordsOffset + offset, length);
    const key = `${segment}/${recordsOffset}`;
    let records = this.#unpacked.get(key);
    if (!records) {
      records = decompress(
        compression,
        this.#segments.read(segment, recordsOffset, storedBytes),
        recordsBytes,
      );
      this.#unpacked.set(key, records);
    }
    return records.subarray(offset, offset + length);
  }

  index(row: ChunkRow): ChunkIndex {
    const key = `${row.segment}/${row.recordsOffset}/${row.channelId}`;
    let index = this.#indexes.get(key);
    if (!index)
      this.#indexes.set(key, (index = row.hasIndex ? this.#storedIndex(row) : this.#rebuiltIndex(row)));
    return index;
  }

  #storedIndex({ segment, recordsOffset, storedBytes, recordsBytes, count }: ChunkRow): ChunkIndex {
    const at = recordsOffset + storedBytes + INDEX_PREFIX_BYTES;
    return readChunkIndex(
      this.#segments.read(segment, at, count * INDEX_ENTRY_BYTES),
      recordsBytes,
      this.#epoch,
    );
  }

  #rebuiltIndex(row: ChunkRow): ChunkIndex {
    const view = viewOf(this.read(row, 0, row.recordsBytes));
    const [timesNs, offsets] = [new Float64Array(row.count), new Uint32Array(row.count + 1)];
    for (let [at, found] = [0, 0]; found < row.count; at = recordEnd(view, at)) {
      if (
        view.getUint8(at) !== MESSAGE ||
        view.getUint16(at + MessageFields.channelId, true) !== row.channelId
      )
        continue;
      timesNs[found] = this.#epoch.read(view, at + MessageFields.logTime);
      if ((timesNs[found] ?? 0) < row.timeNs) continue;
      offsets[found++] = at;
      offsets[found] = recordEnd(view, at);
    }
    return { timesNs, offsets };
  }
}
