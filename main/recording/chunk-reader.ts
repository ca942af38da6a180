import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { LIMITS, MIB } from '#shared/base/limits.ts';
import { messageOf } from '#shared/base/problem.ts';
import { RecentMap } from '#shared/base/recent-map.ts';
import { COMPRESSIONS, decompress } from './compression.ts';
import {
  INDEX_ENTRY_BYTES,
  INDEX_PREFIX_BYTES,
  MESSAGE,
  MESSAGE_PREFIX_BYTES,
  MessageFields,
  readChunkIndex,
  recordEnd,
  viewOf,
  type ChunkIndex,
  type WrittenChunk,
  type Epoch,
} from './mcap-layout.ts';
import type { SegmentSet } from './segment-set.ts';

/** One topic's share of a chunk. */
export interface ChunkRow extends WrittenChunk {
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

  readonly #reject: ((reason: string) => never) | undefined;
  readonly #checked = new RecentMap<string, true>(4096);

  /** With `reject`, the rows come from saved tables, so each chunk is held to its row when it is first read. */
  constructor(segments: SegmentSet, epoch: Epoch, reject?: (reason: string) => never) {
    [this.#segments, this.#epoch, this.#reject] = [segments, epoch, reject];
  }

  /** A part of the chunk's records. It is not to be changed. */
  read(row: ChunkRow, offset: number, length: number): Buffer {
    const { segment, recordsOffset, compression } = row;
    const key = `${segment}/${recordsOffset}`;
    if (compression === 0 && (!this.#reject || this.#checked.get(key)))
      return this.#segments.read(segment, recordsOffset + offset, length);
    let records = this.#unpacked.get(key);
    if (!records) {
      records = this.#unpack(row);
      if (compression === 0) this.#checked.set(key, true);
      else this.#unpacked.set(key, records);
    }
    return records.subarray(offset, offset + length);
  }

  index(row: ChunkRow): ChunkIndex {
    const key = `${row.segment}/${row.recordsOffset}/${row.channelId}`;
    let index = this.#indexes.get(key);
    if (!index) this.#indexes.set(key, (index = this.#readIndex(row)));
    return index;
  }

  #readIndex(row: ChunkRow): ChunkIndex {
    const { count, recordsBytes, hasIndex } = row;
    const isPossible = Number.isInteger(count) && count * MESSAGE_PREFIX_BYTES <= recordsBytes;
    if (!(isPossible && recordsBytes <= LIMITS.chunkBytes)) this.#reject?.('a chunk cannot be as they say');
    try {
      return hasIndex ? this.#storedIndex(row) : this.#rebuiltIndex(row);
    } catch (error) {
      if (error instanceof RangeError) this.#reject?.('a chunk is not as they say');
      throw error;
    }
  }

  #unpack({ segment, recordsOffset, storedBytes, recordsBytes, compression, crc }: ChunkRow): Buffer {
    if (!(storedBytes <= LIMITS.chunkBytes)) this.#reject?.('a chunk is too large');
    const stored = this.#segments.read(segment, recordsOffset, storedBytes);
    let records: Buffer;
    try {
      records = decompress(COMPRESSIONS[compression] ?? 'unknown', stored, recordsBytes);
    } catch (error) {
      this.#reject?.(`a chunk is not as they say: ${messageOf(error)}`);
      throw error;
    }
    if (this.#reject && crc !== 0 && crc32(records) !== crc) this.#reject('a chunk is not as they say');
    return records;
  }

  #storedIndex({ segment, recordsOffset, storedBytes, recordsBytes, count, indexCrc }: ChunkRow): ChunkIndex {
    const at = recordsOffset + storedBytes + INDEX_PREFIX_BYTES;
    const entries = this.#segments.read(segment, at, count * INDEX_ENTRY_BYTES);
    if (this.#reject && indexCrc !== 0 && crc32(entries) !== indexCrc)
      this.#reject('an index is not as they say');
    return readChunkIndex(entries, recordsBytes, this.#epoch);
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
