import type { Channel } from '@mcap/core';
import { countAtMost, type Table } from '#shared/tables/table.ts';
import type { Tables } from '#shared/tables/tables.ts';
import { ChunkBuilder } from './chunk-builder.ts';
import type { ChunkReader, ChunkRow } from './chunk-reader.ts';
import type { Encoding, RawRecord } from './entry-codec.ts';
import {
  MESSAGE_PREFIX_BYTES,
  recordEnd,
  viewOf,
  type ChunkIndex,
  type Epoch,
  type WrittenChunk,
} from './mcap-layout.ts';
import type { ChunkPart } from './segment.ts';
import type { SegmentSet } from './segment-set.ts';
import { Track } from './track.ts';

interface Chunk extends ChunkIndex {
  firstIndex: number;
  read(offset: number, length: number): Buffer;
}

export interface TrackContext {
  segments: SegmentSet;
  write(parts: ChunkPart[]): WrittenChunk & { segment: number };
  epoch: Epoch;
  reader: ChunkReader;
}

/** Topics with little to write share a chunk of up to this size, which costs less than one each and compresses better. */
const SHARED_CHUNK_BYTES = 16 * 1024;

const COLUMNS = [
  'timeNs',
  'endNs',
  'firstIndex',
  'count',
  'segment',
  'channelId',
  'recordsOffset',
  'storedBytes',
  'recordsBytes',
  'compression',
  'crc',
  'hasIndex',
  'indexCrc',
] as const;

/** A topic in MCAP chunks. A table has a row for each, and memory holds the one being filled. */
export class ChunkTrack extends Track {
  readonly channel: Channel;
  readonly #context: TrackContext;
  readonly #open: ChunkBuilder;
  readonly #chunks: Table<(typeof COLUMNS)[number]>;
  readonly #stored: { count: number };
  #lastRead: { number: number; segment: number; chunk: Chunk } | undefined;

  constructor(tables: Tables, context: TrackContext, id: number, topic: string, encoding: Encoding) {
    super(topic, encoding);
    this.#context = context;
    this.#chunks = tables.table('chunks', ...COLUMNS);
    this.#stored = tables.numbers('stored', { count: 0 });
    this.#open = new ChunkBuilder(id, context.epoch);
    this.channel = { id, topic, schemaId: 0, messageEncoding: encoding, metadata: new Map() };
  }

  get length(): number {
    return this.#stored.count + this.#open.timesNs.length;
  }

  get firstIndex(): number {
    const { oldestNumber } = this.#context.segments;
    if (oldestNumber === 0) return 0;
    const chunk = this.#chunks.countUpTo('segment', oldestNumber - 1);
    return chunk < this.#chunks.length ? this.#chunks.get(chunk, 'firstIndex') : this.#stored.count;
  }

  append(timeNs: number, data: Uint8Array): void {
    this.#open.add(this.length, timeNs, data);
    if (this.#open.isFull) ChunkTrack.write([this]);
  }

  /** Writes the records that these have only in memory. */
  static flush(tracks: Iterable<ChunkTrack>): void {
    let [shared, sharedBytes] = [[] as ChunkTrack[], 0];
    for (const track of tracks) {
      const bytes = track.#open.byteLength;
      if (bytes > SHARED_CHUNK_BYTES / 2) ChunkTrack.write([track]);
      if (bytes > SHARED_CHUNK_BYTES / 2 || bytes === 0) continue;
      if (sharedBytes + bytes > SHARED_CHUNK_BYTES) {
        ChunkTrack.write(shared);
        [shared, sharedBytes] = [[], 0];
      }
      shared.push(track);
      sharedBytes += bytes;
    }
    ChunkTrack.write(shared);
  }

  private static write(tracks: ChunkTrack[]): void {
    const [first] = tracks;
    if (!first) return;
    const place = first.#context.write(
      tracks.map((track) => ({ channel: track.channel, messages: track.#open })),
    );
    for (const track of tracks) {
      const { timesNs } = track.#open;
      const [timeNs = 0, endNs = 0, count] = [timesNs[0], timesNs.at(-1), timesNs.length];
      track.adopt({
        ...place,
        channelId: track.channel.id,
        timeNs,
        endNs,
        count,
        hasIndex: Number(tracks.length === 1),
      });
      track.#open.reset();
    }
  }

  /** Takes on a chunk that is in a segment already. */
  adopt(row: ChunkRow & { endNs: number }): void {
    this.#chunks.append({ ...row, firstIndex: this.#stored.count });
    this.#stored.count += row.count;
  }

  /** Reads each chunk that is held, and throws as a reading of its records would. */
  readChunks(): void {
    const { segments, reader } = this.#context;
    for (let number = 0, row; (row = this.#chunks.row(number)); number++)
      if (row.segment >= segments.oldestNumber) reader.read(row, 0, 0);
  }

  countUpTo(timeNs: number, toleranceNs = 0): number {
    const found = this.#countOrChunk(timeNs, toleranceNs);
    if (typeof found === 'number') return found;
    const { firstIndex, timesNs } = found;
    return firstIndex + countAtMost(timesNs.length, (index) => timesNs[index] ?? Infinity, timeNs);
  }

  /** A chunk that is read for one time also answers the next ones that lie in it. */
  override countsUpTo(timesNs: Float64Array, toleranceNs = 0): Float64Array {
    const counts = new Float64Array(timesNs.length);
    for (let at = 0; at < timesNs.length;) {
      const found = this.#countOrChunk(timesNs[at] as number, toleranceNs);
      if (typeof found === 'number') {
        counts[at++] = found;
        continue;
      }
      const { firstIndex, timesNs: own } = found;
      const lastNs = own[own.length - 1] ?? -Infinity;
      let held = 0;
      do {
        while (held < own.length && (own[held] as number) <= (timesNs[at] as number)) held++;
        counts[at++] = firstIndex + held;
      } while (at < timesNs.length && (timesNs[at] as number) < lastNs);
    }
    return counts;
  }

  /** Within a chunk that is shorter than `toleranceNs` it estimates, which spares reading that chunk's index. */
  #countOrChunk(timeNs: number, toleranceNs: number): number | Chunk {
    const chunks = this.#chunks;
    const isInOpenChunk = timeNs >= (this.#open.timesNs[0] ?? Infinity);
    const number = isInOpenChunk ? chunks.length : chunks.countUpTo('timeNs', timeNs) - 1;
    if (!isInOpenChunk && chunks.get(number, 'segment') >= this.#context.segments.oldestNumber) {
      const [startNs, endNs] = [chunks.get(number, 'timeNs'), chunks.get(number, 'endNs')];
      const share = timeNs >= endNs ? 1 : (timeNs - startNs) / (endNs - startNs);
      if (timeNs >= endNs || endNs - startNs < toleranceNs)
        return chunks.get(number, 'firstIndex') + Math.ceil(share * chunks.get(number, 'count'));
    }
    return this.#chunk(number) ?? this.firstIndex;
  }

  timeAt(index: number): number | undefined {
    const chunk = this.#chunkOf(index);
    return chunk?.timesNs[index - chunk.firstIndex];
  }

  *readRaw(from: number, to: number): Generator<RawRecord> {
    const [topic, encoding] = [this.topic, this.encoding];
    for (let index = Math.max(from, this.firstIndex); index < Math.min(to, this.length);) {
      const chunk = this.#chunkOf(index);
      if (!chunk) return;
      const { firstIndex, timesNs, offsets } = chunk;
      const end = Math.min(to - firstIndex, timesNs.length);
      const base = offsets[index - firstIndex] ?? 0;
      const all = chunk.read(base, (offsets[end] ?? 0) - base);
      const view = viewOf(all);
      for (let at = index - firstIndex; at < end; at++) {
        const start = (offsets[at] ?? 0) - base;
        const bytes = all.subarray(start + MESSAGE_PREFIX_BYTES, recordEnd(view, start));
        yield { topic, encoding, timeNs: timesNs[at] ?? 0, bytes };
      }
      index = firstIndex + end;
    }
  }

  override stretchAt(from: number, to: number): { end: number; bytes?: Buffer } {
    const chunk = this.#chunkOf(from);
    if (!chunk) return super.stretchAt(from, to);
    const { firstIndex, timesNs, offsets } = chunk;
    const end = Math.min(to, firstIndex + timesNs.length);
    const [start = 0, stop = 0] = [offsets[from - firstIndex], offsets[end - firstIndex]];
    return { end, bytes: chunk.read(start, stop - start) };
  }

  #chunkOf(index: number): Chunk | undefined {
    return this.#chunk(
      index >= this.#stored.count ? this.#chunks.length : this.#chunks.countUpTo('firstIndex', index) - 1,
    );
  }

  /** The chunk after the last written one is the open one. */
  #chunk(number: number): Chunk | undefined {
    if (number === this.#chunks.length) {
      const open = this.#open;
      const { timesNs, offsets } = open;
      return {
        timesNs,
        offsets,
        firstIndex: this.#stored.count,
        read: (offset, length) => open.read(offset, length),
      };
    }
    const { segments, reader } = this.#context;
    const last = this.#lastRead;
    if (last?.number === number && last.segment >= segments.oldestNumber) return last.chunk;
    const row = this.#chunks.row(number);
    if (!row || row.segment < segments.oldestNumber) return undefined;
    const read = (offset: number, length: number) => reader.read(row, offset, length);
    const chunk = { ...reader.index(row), firstIndex: row.firstIndex, read };
    this.#lastRead = { number, segment: row.segment, chunk };
    return chunk;
  }
}
