// Reads the chunks of another program's MCAP files, which mix their topics and may overlap in time.
import { crc32 } from 'node:zlib';
import { Opcode } from '@mcap/core';
import { LRUCache } from 'lru-cache';
import { LIMITS, MIB } from '#shared/base/limits.ts';
import { messageOf } from '#shared/base/problem.ts';
import { COMPRESSIONS, decompress } from './compression.ts';
import {
  INDEX_ENTRY_BYTES,
  INDEX_PREFIX_BYTES,
  MESSAGE,
  MESSAGE_PREFIX_BYTES,
  MessageFields,
  readChunkIndex,
  RECORD_PREFIX_BYTES,
  recordEnd,
  viewOf,
  type ChunkIndex,
  type Epoch,
} from './mcap-layout.ts';
import { readChunkPrefix } from './mcap-prefix.ts';
import type { SegmentSet } from './segment-set.ts';

const CACHED_BYTES = 48 * MIB;

export interface ForeignChunk {
  segment: number;
  at: number;
  length: number;
  /** Set if it is no chunk record, but a run of messages that are in none. */
  isLoose: boolean;
  startNs: number;
  endNs: number;
}

/** One MCAP channel's messages in a chunk. */
export interface ChunkShare {
  chunk: ForeignChunk;
  channelId: number;
  count: number;
  /** Where its message index is, or −1. */
  indexAt: number;
}

/** The records in a chunk record. Throws, with the reason, if they cannot be trusted. */
export function unpackChunk(record: Buffer): Buffer {
  if (record[0] !== (Opcode.CHUNK as number) || recordEnd(viewOf(record), 0) !== record.length)
    throw new Error('it is not where the index says');
  const { prefixBytes, compression, recordsBytes, crc } = readChunkPrefix(record);
  const records = decompress(
    COMPRESSIONS[compression] ?? 'unknown',
    record.subarray(prefixBytes),
    recordsBytes,
  );
  if (crc !== 0 && crc32(records) !== crc) throw new Error('its checksum is wrong');
  return records;
}

/** Calls `visit` with the start and the end of each record. Throws if the last one is not whole. */
export function eachRecord(records: Buffer, visit: (at: number, end: number) => void): void {
  const view = viewOf(records);
  for (let at = 0, end; at < records.length; at = end) {
    end = at + RECORD_PREFIX_BYTES <= records.length ? recordEnd(view, at) : Infinity;
    if (end > records.length || (records[at] === MESSAGE && end - at < MESSAGE_PREFIX_BYTES))
      throw new Error('a record in it is not whole');
    visit(at, end);
  }
}

/** Keeps the chunks and the indexes that were used last. A damaged chunk is reported once, and costs only its own messages. */
export class ForeignChunks {
  readonly #segments: SegmentSet;
  readonly #epoch: Epoch;
  readonly #onDamage: (chunk: ForeignChunk, reason: string) => void;
  readonly #damaged = new Set<ForeignChunk>();
  readonly #unpacked = new LRUCache<ForeignChunk, Buffer>({
    maxSize: CACHED_BYTES,
    // A larger chunk is kept too, alone.
    sizeCalculation: ({ length }) => Math.min(CACHED_BYTES, 400 + length),
  });
  readonly #indexes = new LRUCache<ChunkShare, ChunkIndex>({
    maxSize: 8 * MIB,
    sizeCalculation: ({ timesNs }) => Math.min(8 * MIB, 400 + 12 * timesNs.length),
  });
  /** Where the records begin in each uncompressed chunk that has been checked. Its messages are then read singly. */
  readonly #plainAt = new Map<ForeignChunk, number>();

  constructor(segments: SegmentSet, epoch: Epoch, onDamage: (chunk: ForeignChunk, reason: string) => void) {
    [this.#segments, this.#epoch, this.#onDamage] = [segments, epoch, onDamage];
  }

  /** Always `count` entries, in the order of the file. */
  index(share: ChunkShare): ChunkIndex {
    let index = this.#indexes.get(share);
    if (!index) this.#indexes.set(share, (index = this.#storedIndex(share) ?? this.#rebuiltIndex(share)));
    return index;
  }

  /** A whole message record, or nothing if it is lost. */
  message({ chunk, channelId }: ChunkShare, offset: number, logNs: number): Buffer | undefined {
    const prefix = this.#read(chunk, offset, MESSAGE_PREFIX_BYTES);
    const view = prefix && viewOf(prefix);
    const isThere =
      view?.getUint8(0) === MESSAGE &&
      view.getUint16(MessageFields.channelId, true) === channelId &&
      this.#epoch.read(view, MessageFields.logTime) === logNs;
    const record = isThere ? this.#read(chunk, offset, recordEnd(view, 0)) : undefined;
    if (record && record.length >= MESSAGE_PREFIX_BYTES) return record;
    this.#report(chunk, 'a message is not where its index says');
    return undefined;
  }

  #read(chunk: ForeignChunk, offset: number, length: number): Buffer | undefined {
    const plainAt = this.#unpacked.has(chunk) ? undefined : this.#plainAt.get(chunk);
    if (plainAt !== undefined)
      return plainAt + offset + length <= chunk.at + chunk.length
        ? this.#segments.read(chunk.segment, plainAt + offset, length)
        : undefined;
    const part = this.#records(chunk)?.subarray(offset, offset + length);
    return part?.length === length ? part : undefined;
  }

  #records(chunk: ForeignChunk): Buffer | undefined {
    let records = this.#unpacked.get(chunk);
    if (records || this.#damaged.has(chunk)) return records;
    // A failure to read is no damage, and goes to the caller.
    const stored =
      chunk.length <= LIMITS.chunkBytes && this.#segments.read(chunk.segment, chunk.at, chunk.length);
    try {
      if (!stored) throw new Error(`it is larger than ${LIMITS.chunkBytes / MIB} MiB`);
      records = chunk.isLoose ? stored : unpackChunk(stored);
    } catch (error) {
      this.#report(chunk, messageOf(error));
      return undefined;
    }
    if (records.buffer === stored.buffer) this.#plainAt.set(chunk, chunk.at + chunk.length - records.length);
    this.#unpacked.set(chunk, records);
    return records;
  }

  #report(chunk: ForeignChunk, reason: string): void {
    if (!this.#damaged.has(chunk)) this.#onDamage(chunk, reason);
    this.#damaged.add(chunk);
  }

  /** No checksum covers it, so one that is implausible is passed over. */
  #storedIndex({ chunk, channelId, count, indexAt }: ChunkShare): ChunkIndex | undefined {
    if (indexAt < 0) return undefined;
    const record = this.#segments.read(
      chunk.segment,
      indexAt,
      INDEX_PREFIX_BYTES + count * INDEX_ENTRY_BYTES,
    );
    const index = readChunkIndex(record.subarray(INDEX_PREFIX_BYTES), 0, this.#epoch);
    const isSound =
      record[0] === (Opcode.MESSAGE_INDEX as number) &&
      record.readUInt16LE(RECORD_PREFIX_BYTES) === channelId &&
      Array.from(index.timesNs).every((timeNs) => timeNs >= chunk.startNs && timeNs <= chunk.endNs);
    return isSound ? index : undefined;
  }

  #rebuiltIndex({ chunk, channelId, count }: ChunkShare): ChunkIndex {
    const [timesNs, offsets] = [new Float64Array(count).fill(chunk.startNs), new Uint32Array(count)];
    const records = this.#records(chunk) ?? Buffer.alloc(0);
    const view = viewOf(records);
    let found = 0;
    try {
      eachRecord(records, (at) => {
        if (records[at] !== MESSAGE || view.getUint16(at + MessageFields.channelId, true) !== channelId)
          return;
        const timeNs = this.#epoch.read(view, at + MessageFields.logTime);
        if (timeNs < chunk.startNs || timeNs > chunk.endNs)
          throw new Error('a message lies outside its times');
        [timesNs[found], offsets[found]] = [timeNs, at];
        found++;
      });
      if (found !== count) throw new Error(`it has ${found} messages of a topic, and its index ${count}`);
    } catch (error) {
      this.#report(chunk, messageOf(error));
    }
    return { timesNs, offsets };
  }
}
