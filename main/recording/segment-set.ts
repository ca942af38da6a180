import { existsSync } from 'node:fs';
import Type, { type Static } from 'typebox';
import { LIMITS } from '#shared/base/limits.ts';
import { StoredEncoding, type RawRecord } from './entry-codec.ts';
import { attachBytes, type Bytes, type BytesHandle } from './sink.ts';

/** Where a segment holds a copy of a record from before its start. */
export const ContextCopy = Type.Object({
  topic: Type.String(),
  encoding: StoredEncoding,
  timeNs: Type.Number(),
  offset: Type.Integer({ minimum: 0 }),
  length: Type.Integer({ minimum: 0, maximum: LIMITS.chunkBytes }),
});
export type ContextCopy = Static<typeof ContextCopy>;

interface Held {
  bytes: Bytes;
  fromNs: number;
  carried: ContextCopy[];
  /** The set itself, and each thread that it is shared with. The last to leave closes it. */
  users: number;
}

export interface SegmentsHandle {
  oldestNumber: number;
  held: { bytes: BytesHandle; fromNs: number; carried: ContextCopy[] }[];
}

function leave(held: Held): void {
  if (--held.users === 0) held.bytes.close();
}

/** The open segments of one source, numbered from 0. Only the oldest is ever dropped. */
export class SegmentSet {
  readonly #held: Held[] = [];
  readonly #firstNs: number;
  #oldestNumber = 0;

  constructor(firstNs: number) {
    this.#firstNs = firstNs;
  }

  get oldestNumber(): number {
    return this.#oldestNumber;
  }

  get newestNumber(): number {
    return this.#oldestNumber + this.#held.length - 1;
  }

  /** Where the history that is still held begins. */
  get fromNs(): number {
    return this.#held[0]?.fromNs ?? this.#firstNs;
  }

  get startsNs(): number[] {
    return this.#held.map(({ fromNs }) => fromNs);
  }

  /** Call it before any is added, if the first ones have been deleted. */
  skip(count: number): void {
    this.#oldestNumber = count;
  }

  /** Returns the list to note its carried records in. */
  add(bytes: Bytes, fromNs: number, carried: ContextCopy[] = []): ContextCopy[] {
    this.#held.push({ bytes, fromNs, carried, users: 1 });
    return carried;
  }

  share(): { handle: SegmentsHandle; release(): void } {
    const shared = [...this.#held];
    for (const each of shared) each.users += 1;
    const held = shared.map(({ bytes, fromNs, carried }, at) => ({
      bytes: bytes.share(),
      fromNs,
      carried: at === 0 ? [...carried] : [],
    }));
    return {
      handle: { oldestNumber: this.#oldestNumber, held },
      release: () => shared.splice(0).forEach(leave),
    };
  }

  attach({ oldestNumber, held }: SegmentsHandle): void {
    this.skip(oldestNumber);
    for (const each of held) this.#held.push({ ...each, bytes: attachBytes(each.bytes), users: 1 });
  }

  /** Nothing, once that segment has been dropped. */
  carriedBy(segment: number): ContextCopy[] | undefined {
    return this.#held[segment - this.#oldestNumber]?.carried;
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
    const dropped = this.#held.splice(0, Math.max(0, segment - this.#oldestNumber));
    this.#oldestNumber += dropped.length;
    dropped.forEach(leave);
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
