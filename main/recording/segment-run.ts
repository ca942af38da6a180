import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Channel } from '@mcap/core';
import { messageOf, type Problem } from '#shared/base/problem.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { ChunkBuilder } from './chunk-builder.ts';
import type { RawRecord } from './entry-codec.ts';
import { Epoch, MESSAGE_PREFIX_BYTES, type WrittenChunk } from './mcap-layout.ts';
import type { RecordingHeader } from './recording-header.ts';
import { Segment, type ChunkPart } from './segment.ts';
import type { ContextCopy, SegmentSet } from './segment-set.ts';
import { fileSink, scratchSink, type Sink } from './sink.ts';
import { Spool } from './spool.ts';
import type { Description, TableImage } from './table-image.ts';

/** One file, a file that lasts until it is closed, or a folder of segments of about `segmentBytes` each. */
export type Destination =
  | { file: string }
  | { scratch: string }
  | { folder: string; segmentBytes: number; beforeWrite?: (bytes: number) => void };

/** Makes the tables that end a recording, given the size of each segment before them. */
export type TablesOf = (segments: Description['segments']) => TableImage | undefined;

const MEMORY_SEGMENTS = 8;
const MEMORY_SEGMENT_BYTES = 8 * 1024 * 1024;

/** A segment is named for the time that it begins at, so that names sort in order. */
export const segmentName = (fromNs: number) => `${String(fromNs).padStart(16, '0')}.mcap`;
export const segmentStart = (name: string) =>
  /^\d{16}\.mcap$/.test(name) ? Number.parseInt(name) : undefined;

function openSink(destination: Destination, fromNs: number): Sink {
  if ('scratch' in destination) return scratchSink(destination.scratch);
  if ('file' in destination) return fileSink(destination.file);
  return fileSink(join(destination.folder, segmentName(fromNs)), destination.beforeWrite);
}

/** Writes one source's segments. If the disk fails it goes on in memory, with only the newest of them. */
export class SegmentRun {
  readonly #destination: Destination;
  readonly #header: RecordingHeader;
  readonly #segments: SegmentSet;
  readonly #scratchFolder: string;
  readonly #finished: Description['segments'] = [];
  #current: { segment: Segment; carried: ContextCopy[]; fromNs: number; contextBytes: number };
  #problem: Problem | undefined;
  #firstInMemory = Infinity;

  constructor(
    destination: Destination,
    header: RecordingHeader,
    segments: SegmentSet,
    scratchFolder: string,
  ) {
    this.#scratchFolder = scratchFolder;
    this.#destination = destination;
    this.#header = header;
    this.#segments = segments;
    this.#current = this.#start(header.fromNs);
  }

  /** Set once the disk has failed. */
  get problem(): Problem | undefined {
    return this.#problem;
  }

  get isFull(): boolean {
    const onDisk = 'folder' in this.#destination ? this.#destination.segmentBytes : Infinity;
    const { segment, contextBytes } = this.#current;
    return segment.size - contextBytes >= (this.#problem ? MEMORY_SEGMENT_BYTES : onDisk);
  }

  write(parts: ChunkPart[], mayCompress: boolean): WrittenChunk & { segment: number } {
    try {
      return {
        ...this.#current.segment.writeChunk(parts, mayCompress),
        segment: this.#segments.newestNumber,
      };
    } catch (error) {
      if (this.#problem) throw error;
      this.#fail(error);
      this.#current.segment.dispose();
      this.#current = this.#start(this.#current.fromNs);
      return this.write(parts, mayCompress);
    }
  }

  /** Begins a segment with copies of the earlier records that it cannot be understood without. */
  rotate(fromNs: number, context: { channel: Channel; record: RawRecord }[]): void {
    this.finish();
    this.#current = this.#start(fromNs);
    for (const { channel, record } of context) this.carry(channel, record);
    this.#current.contextBytes = this.#current.segment.size;
  }

  /** Copies an earlier record into the segment, unless it is there already. */
  carry(channel: Channel, { topic, encoding, timeNs, bytes }: RawRecord): void {
    const placeIn = (carried: ContextCopy[]) => carried.findLastIndex((each) => each.timeNs <= timeNs);
    const { fromNs, carried: before } = this.#current;
    if (timeNs >= fromNs || before[placeIn(before)]?.timeNs === timeNs) return;
    const chunk = new ChunkBuilder(channel.id, new Epoch(this.#header.epochNs));
    chunk.add(0, timeNs, bytes);
    const offset = this.write([{ channel, messages: chunk }], false).recordsOffset + MESSAGE_PREFIX_BYTES;
    // A write that fails begins another segment.
    const { carried } = this.#current;
    carried.splice(placeIn(carried) + 1, 0, { topic, encoding, timeNs, offset, length: bytes.length });
  }

  sync(): void {
    this.#current.segment.sink.sync();
  }

  finish(tablesOf?: TablesOf): void {
    const { segment, fromNs } = this.#current;
    try {
      segment.finish(tablesOf?.([...this.#finished, { fromNs, bytes: segment.size }]));
      this.#finished.push({ fromNs, bytes: segment.size });
      this.sync();
    } catch (error) {
      this.#fail(error);
    }
    segment.dispose();
  }

  #start(fromNs: number) {
    const segments = this.#segments;
    const header = { ...this.#header, fromNs };
    let segment: Segment | undefined;
    try {
      if (!this.#problem)
        segment = new Segment(openSink(this.#destination, fromNs), header, this.#scratchFolder);
    } catch (error) {
      this.#fail(error);
    }
    segment ??= new Segment(new Spool(), header, this.#scratchFolder);
    const carried = segments.add(segment.sink, fromNs);
    if (this.#problem) this.#firstInMemory = Math.min(this.#firstInMemory, segments.newestNumber);
    if (segments.newestNumber - this.#firstInMemory >= MEMORY_SEGMENTS)
      segments.dropBefore(segments.newestNumber - MEMORY_SEGMENTS + 1);
    return { segment, carried, fromNs, contextBytes: 0 };
  }

  #fail(error: unknown): void {
    this.#problem ??= {
      kind: 'internal',
      title: 'Recording to disk has stopped',
      detail: messageOf(error),
    };
  }
}

export function listSegments(folder: string, names = readdirSync(folder)) {
  return names.toSorted().flatMap((name) => {
    const [fromNs, path] = [segmentStart(name), join(folder, name)];
    const stats = statSync(path, { throwIfNoEntry: false });
    return fromNs === undefined || !stats
      ? []
      : [{ path, fromNs, bytes: stats.size, writtenMs: stats.mtimeMs }];
  });
}

/** A segment lasts until the next begins. */
export const segmentsWithin = <Each extends { fromNs: number }>(segments: Each[], range: TimeRange) =>
  segments.filter(
    ({ fromNs }, at) => fromNs <= range.toNs && (segments[at + 1]?.fromNs ?? Infinity) > range.fromNs,
  );
