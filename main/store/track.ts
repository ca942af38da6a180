import { McapChunkBuilder, type Channel } from '@mcap/core';
import type { LRUCache } from 'lru-cache';
import { countAtMost, Table } from '#shared/model/table.ts';
import type { StudioRecord } from '#shared/records.ts';
import { decodeRecord, type Encoding } from './entry-codec.ts';
import type { SegmentRun } from './segment-run.ts';

const CHUNK_BYTES = 1024 * 1024;
/** In MCAP: what precedes a message's data, and what precedes the entries of a message index. */
const MESSAGE_PREFIX_BYTES = 31;
const INDEX_PREFIX_BYTES = 15;
const INDEX_ENTRY_BYTES = 16;

/** The times of a chunk's records, and where each begins; one more offset marks the end. */
export interface ChunkIndex {
  timesNs: ArrayLike<number>;
  offsets: ArrayLike<number>;
}

interface Chunk extends ChunkIndex {
  firstIndex: number;
  read(offset: number, length: number): Buffer;
}

export interface TrackContext {
  segments: SegmentRun;
  epochNs: bigint;
  indexCache: LRUCache<string, ChunkIndex>;
}

/** The records of one topic, numbered from 0. Memory holds a row per chunk, and the chunk being filled. */
export class Track {
  readonly #context: TrackContext;
  readonly #channel: Channel;
  readonly #encoding: Encoding;
  readonly #chunks = new Table('timeNs', 'firstIndex', 'count', 'segment', 'recordsOffset', 'indexOffset');
  readonly #builder = new McapChunkBuilder({ useMessageIndex: true });
  #open = { firstIndex: 0, timesNs: [] as number[], offsets: [0] };

  constructor(context: TrackContext, id: number, topic: string, encoding: Encoding) {
    this.#context = context;
    this.#encoding = encoding;
    this.#channel = { id, topic, schemaId: 0, messageEncoding: encoding, metadata: new Map() };
  }

  get topic(): string {
    return this.#channel.topic;
  }

  get length(): number {
    return this.#open.firstIndex + this.#open.timesNs.length;
  }

  /** The oldest record that has not been dropped with its segment. */
  get firstIndex(): number {
    const chunk = this.#chunks.countUpTo('segment', this.#context.segments.oldestNumber - 1);
    return chunk < this.#chunks.length ? this.#chunks.get(chunk, 'firstIndex') : this.#open.firstIndex;
  }

  append(timeNs: number, data: Uint8Array): void {
    const logTime = this.#context.epochNs + BigInt(timeNs);
    this.#builder.addMessage({
      channelId: this.#channel.id,
      sequence: this.length >>> 0,
      logTime,
      publishTime: logTime,
      data,
    });
    this.#open.timesNs.push(timeNs);
    this.#open.offsets.push(this.#builder.byteLength);
    if (this.#builder.byteLength >= CHUNK_BYTES) this.flush();
  }

  flush(): void {
    const { firstIndex, timesNs } = this.#open;
    const [timeNs] = timesNs;
    if (timeNs === undefined) return;
    const place = this.#context.segments.write(this.#channel, this.#builder);
    this.#chunks.append({ timeNs, firstIndex, count: timesNs.length, ...place });
    this.#builder.reset();
    this.#open = { firstIndex: this.length, timesNs: [], offsets: [0] };
  }

  /** How many records have arrived by a time; dropped ones always count. */
  countUpTo(timeNs: number): number {
    const isInOpenChunk = timeNs >= (this.#open.timesNs[0] ?? Infinity);
    const chunk = this.#chunk(
      isInOpenChunk ? this.#chunks.length : this.#chunks.countUpTo('timeNs', timeNs) - 1,
    );
    if (!chunk) return this.firstIndex;
    return (
      chunk.firstIndex +
      countAtMost(chunk.timesNs.length, (index) => chunk.timesNs[index] ?? Infinity, timeNs)
    );
  }

  timeAt(index: number): number | undefined {
    const chunk = this.#chunkOf(index);
    return chunk?.timesNs[index - chunk.firstIndex];
  }

  at(index: number): StudioRecord | undefined {
    const [record] = this.read(index, index + 1);
    return record;
  }

  /** The records in `[from, to)` that are still held. A payload is valid until the next append. */
  *read(from: number, to: number): Generator<StudioRecord> {
    for (let index = Math.max(from, this.firstIndex); index < Math.min(to, this.length);) {
      const chunk = this.#chunkOf(index);
      if (!chunk) return;
      const { firstIndex, timesNs, offsets } = chunk;
      const end = Math.min(to - firstIndex, timesNs.length);
      const base = offsets[index - firstIndex] ?? 0;
      const bytes = chunk.read(base, (offsets[end] ?? 0) - base);
      for (let at = index - firstIndex; at < end; at++) {
        const data = bytes.subarray(
          (offsets[at] ?? 0) - base + MESSAGE_PREFIX_BYTES,
          (offsets[at + 1] ?? 0) - base,
        );
        yield decodeRecord(this.#encoding, timesNs[at] ?? 0, data);
      }
      index = firstIndex + end;
    }
  }

  #chunkOf(index: number): Chunk | undefined {
    return this.#chunk(
      index >= this.#open.firstIndex ? this.#chunks.length : this.#chunks.countUpTo('firstIndex', index) - 1,
    );
  }

  /** The chunk after the last written one is the open one. */
  #chunk(number: number): Chunk | undefined {
    if (number === this.#chunks.length) {
      const { buffer, byteOffset } = this.#builder.buffer;
      return { ...this.#open, read: (offset, length) => Buffer.from(buffer, byteOffset + offset, length) };
    }
    const { segments, epochNs, indexCache } = this.#context;
    const row = this.#chunks.row(number);
    if (!row || row.segment < segments.oldestNumber) return undefined;

    const key = `${this.#channel.id}/${number}`;
    let index = indexCache.get(key);
    if (!index) {
      const entries = segments.read(
        row.segment,
        row.indexOffset + INDEX_PREFIX_BYTES,
        row.count * INDEX_ENTRY_BYTES,
      );
      const field = (entry: number, at: number) => entries.readBigUInt64LE(entry * INDEX_ENTRY_BYTES + at);
      index = {
        timesNs: Float64Array.from({ length: row.count }, (_, entry) => Number(field(entry, 0) - epochNs)),
        offsets: Uint32Array.from({ length: row.count + 1 }, (_, entry) =>
          entry < row.count ? Number(field(entry, 8)) : row.indexOffset - row.recordsOffset,
        ),
      };
      indexCache.set(key, index);
    }
    return {
      ...index,
      firstIndex: row.firstIndex,
      read: (offset, length) => segments.read(row.segment, row.recordsOffset + offset, length),
    };
  }
}
