import { existsSync } from 'node:fs';
import type { Encoding, RawRecord } from './entry-codec.ts';
import type { Bytes } from './sink.ts';

/** Where a segment holds a copy of a record from before its start. */
export interface ContextCopy {
  topic: string;
  encoding: Encoding;
  timeNs: number;
  offset: number;
  length: number;
}

interface Held {
  bytes: Bytes;
  fromNs: number;
  carried: ContextCopy[];
}

/** The open segments of one source, numbered from 0. Only the oldest is ever dropped. */
export class SegmentSet {
  readonly #held: Held[] = [];
  #oldestNumber = 0;

  get oldestNumber(): number {
    return this.#oldestNumber;
  }

  get newestNumber(): number {
    return this.#oldestNumber + this.#held.length - 1;
  }

  /** Where the history that is still held begins. */
  get fromNs(): number {
    return this.#held[0]?.fromNs ?? 0;
  }

  /** Whether every file that was written is still where it was. */
  get isInPlace(): boolean {
    return this.#held.every(({ bytes }) => bytes.isInPlace?.());
  }

  get startsNs(): number[] {
    return this.#held.map(({ fromNs }) => fromNs);
  }

  /** Returns the list to note its carried records in. */
  add(bytes: Bytes, fromNs: number): ContextCopy[] {
    const carried: ContextCopy[] = [];
    this.#held.push({ bytes, fromNs, carried });
    return carried;
  }

  read(segment: number, offset: number, length: number): Buffer {
    const held = this.#held[segment - this.#oldestNumber];
    if (!held) throw new RangeError(`Segment ${segment} has been dropped`);
    return held.bytes.read(offset, length);
  }

  /** The newest of the dropped records that the oldest segment carries and that `matches` takes. */
  findCarried(matches: (carried: ContextCopy) => boolean): RawRecord | undefined {
    const found = this.#held[0]?.carried.findLast(matches);
    return found && this.#readCarried(found);
  }

  /** All of them, oldest first. While no segment has been dropped there are none. */
  allCarried(matches: (carried: ContextCopy) => boolean): RawRecord[] {
    return (this.#held[0]?.carried ?? []).filter(matches).map((carried) => this.#readCarried(carried));
  }

  #readCarried(carried: ContextCopy): RawRecord {
    return { ...carried, bytes: this.read(this.#oldestNumber, carried.offset, carried.length) };
  }

  dropBefore(segment: number): void {
    for (; this.#oldestNumber < segment && this.#held.length > 0; this.#oldestNumber++)
      this.#held.shift()?.bytes.close();
  }

  /** Lets go of the files that the library has deleted, which frees their space. */
  dropDeleted(): void {
    const isDeleted = (path: string | undefined) => path !== undefined && !existsSync(path);
    while (this.#held.length > 1 && isDeleted(this.#held[0]?.bytes.path))
      this.dropBefore(this.#oldestNumber + 1);
  }

  close(): void {
    this.dropBefore(Infinity);
  }
}
