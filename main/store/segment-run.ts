import { join } from 'node:path';
import type { Channel, McapChunkBuilder } from '@mcap/core';
import { messageOf, type Problem } from '#shared/problem.ts';
import { Segment, type ChunkPlace } from './segment.ts';
import { fileSink, memorySink } from './sink.ts';

/** One file that is kept, or a folder of segments that holds the newest `budgetBytes` until it is closed. */
export type Destination = { file: string } | { folder: string; budgetBytes: number };

const SEGMENTS_PER_BUDGET = 8;
const MEMORY_BUDGET_BYTES = 64 * 1024 * 1024;

/** The segments of one source, numbered from 0. The oldest are dropped to stay within the budget. */
export class SegmentRun {
  readonly #destination: Destination;
  readonly #epochNs: bigint;
  readonly #segments = new Map<number, Segment>();
  #current: Segment;
  #currentNumber = -1;
  #oldestNumber = 0;
  #problem: Problem | undefined;

  constructor(destination: Destination, epochNs: bigint) {
    this.#destination = destination;
    this.#epochNs = epochNs;
    this.#current = this.#start();
  }

  /** Set once the disk has failed; from then on only recent records are kept, in memory. */
  get problem(): Problem | undefined {
    return this.#problem;
  }

  get oldestNumber(): number {
    return this.#oldestNumber;
  }

  write(channel: Channel, chunk: McapChunkBuilder): ChunkPlace & { segment: number } {
    try {
      if (this.#current.size >= this.#budgetBytes / SEGMENTS_PER_BUDGET) {
        this.#current.finish();
        this.#current = this.#start();
      }
      return { ...this.#current.writeChunk(channel, chunk), segment: this.#currentNumber };
    } catch (error) {
      if (this.#problem) throw error;
      this.#fail(error);
      this.#current = this.#start();
      return this.write(channel, chunk);
    }
  }

  read(segment: number, offset: number, length: number): Buffer {
    const sink = this.#segments.get(segment)?.sink;
    if (!sink) throw new RangeError(`Segment ${segment} has been dropped`);
    return sink.read(offset, length);
  }

  close(): void {
    try {
      this.#current.finish();
    } catch (error) {
      this.#fail(error);
    }
    for (const number of this.#segments.keys()) this.#release(number);
  }

  get #budgetBytes(): number {
    if (this.#problem) return MEMORY_BUDGET_BYTES;
    return 'file' in this.#destination ? Infinity : this.#destination.budgetBytes;
  }

  #start(): Segment {
    const number = this.#currentNumber + 1;
    const destination = this.#destination;
    const path =
      'file' in destination
        ? destination.file
        : join(destination.folder, `${String(number).padStart(6, '0')}.mcap`);
    let segment: Segment;
    try {
      segment = new Segment(this.#problem ? memorySink() : fileSink(path), this.#epochNs);
    } catch (error) {
      this.#fail(error);
      segment = new Segment(memorySink(), this.#epochNs);
    }
    this.#segments.set((this.#currentNumber = number), segment);
    while (this.#segments.size > SEGMENTS_PER_BUDGET) this.#release(this.#oldestNumber++);
    return segment;
  }

  #release(number: number): void {
    const sink = this.#segments.get(number)?.sink;
    this.#segments.delete(number);
    if ('file' in this.#destination) sink?.close();
    else sink?.discard();
  }

  #fail(error: unknown): void {
    this.#problem ??= { kind: 'internal', title: 'Recording to disk has stopped', detail: messageOf(error) };
  }
}
