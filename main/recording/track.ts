import type { Channel } from '@mcap/core';
import { countAtMost, Table } from '#shared/model/table.ts';
import type { StudioRecord } from '#shared/data/records.ts';
import { ChunkBuilder } from './chunk-builder.ts';
import type { ChunkReader, ChunkRow } from './chunk-reader.ts';
import { decodeRecord, type Encoding, type RawRecord } from './entry-codec.ts';
import {
  MESSAGE_PREFIX_BYTES,
  recordEnd,
  viewOf,
  type ChunkIndex,
  type ChunkPlace,
  type Epoch,
} from './mcap-layout.ts';
import type { SegmentSet } from './segment-set.ts';

interface Chunk extends ChunkIndex {
  firstIndex: number;
  read(offset: number, length: number): Buffer;
}

export interface TrackContext {
  segments: SegmentSet;
  write(channel: Channel, chunk: ChunkBuilder): ChunkPlace & { segment: number };
  epoch: Epoch;
  reader: ChunkReader;
}

/** The records of one topic, numbered from 0. Memory holds a row per chunk, and the chunk being filled. */
export class Track {
  readonly channel: Channel;
  readonly #context: TrackContext;
  readonly #encoding: Encoding;
  readonly #open: ChunkBuilder;
  #chunks = new Table(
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
    'hasIndex',
  );
  #storedCount = 0;

  constructor(context: TrackContext, id: number, topic: string, encoding: Encoding) {
    this.#context = context;
    this.#encoding = encoding;
    this.#open = new ChunkBuilder(id, context.epoch);
    this.channel = { id, topic, schemaId: 0, messageEncoding: encoding, metadata: new Map() };
  }

  /** Where its written chunks are, which spares finding them again. */
  get saved() {
    const { topic } = this;
    return {
      topic,
      encoding: this.#encoding,
      chunks: this.#chunks,
      count: this.#storedCount,
    };
  }

  restore({ chunks, count }: Track['saved']): void {
    [this.#chunks, this.#storedCount] = [chunks, count];
  }

  get topic(): string {
    return this.channel.topic;
  }

  get length(): number {
    return this.#storedCount + this.#open.timesNs.length;
  }

  /** The oldest record that has not been dropped with its segment. */
  get firstIndex(): number {
    const chunk = this.#chunks.countUpTo('segment', this.#context.segments.oldestNumber - 1);
    return chunk < this.#chunks.length ? this.#chunks.get(chunk, 'firstIndex') : this.#storedCount;
  }

  append(timeNs: number, data: Uint8Array): void {
    this.#open.add(this.length, timeNs, data);
    if (this.#open.isFull) this.flush();
  }

  flush(): void {
    const { timesNs } = this.#open;
    const [timeNs, endNs, count] = [timesNs[0], timesNs.at(-1), timesNs.length];
    if (timeNs === undefined || endNs === undefined) return;
    const place = this.#context.write(this.channel, this.#open);
    this.adopt({ ...place, channelId: this.channel.id, timeNs, endNs, count, hasIndex: 1 });
    this.#open.reset();
  }

  /** Takes on a chunk that is in a segment already. */
  adopt(row: ChunkRow & { endNs: number }): void {
    this.#chunks.append({ ...row, firstIndex: this.#storedCount });
    this.#storedCount += row.count;
  }

  /**
   * How many records have arrived by a time; dropped ones always count. Within a chunk that is shorter than
   * `toleranceNs` it is an estimate, which spares reading that chunk's index.
   */
  countUpTo(timeNs: number, toleranceNs = 0): number {
    const chunks = this.#chunks;
    const isInOpenChunk = timeNs >= (this.#open.timesNs[0] ?? Infinity);
    const number = isInOpenChunk ? chunks.length : chunks.countUpTo('timeNs', timeNs) - 1;
    if (!isInOpenChunk && chunks.get(number, 'segment') >= this.#context.segments.oldestNumber) {
      const [startNs, endNs] = [chunks.get(number, 'timeNs'), chunks.get(number, 'endNs')];
      const share = timeNs >= endNs ? 1 : (timeNs - startNs) / (endNs - startNs);
      if (timeNs >= endNs || endNs - startNs < toleranceNs)
        return chunks.get(number, 'firstIndex') + Math.ceil(share * chunks.get(number, 'count'));
    }
    const chunk = this.#chunk(number);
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
    for (const raw of this.readRaw(from, to)) yield decodeRecord(raw);
  }

  *readRaw(from: number, to: number): Generator<RawRecord> {
    const [topic, encoding] = [this.topic, this.#encoding];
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

  #chunkOf(index: number): Chunk | undefined {
    return this.#chunk(
      index >= this.#storedCount ? this.#chunks.length : this.#chunks.countUpTo('firstIndex', index) - 1,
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
        firstIndex: this.#storedCount,
        read: (offset, length) => open.read(offset, length),
      };
    }
    const { segments, reader } = this.#context;
    const row = this.#chunks.row(number);
    if (!row || row.segment < segments.oldestNumber) return undefined;
    return {
      ...reader.index(row),
      firstIndex: row.firstIndex,
      read: (offset, length) => reader.read(row, offset, length),
    };
  }
}
