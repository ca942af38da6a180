import { LRUCache } from 'lru-cache';
import { countAtMost } from '#shared/tables/table.ts';
import type { RawRecord } from './entry-codec.ts';
import type { ChunkShare, ForeignChunks } from './foreign-chunks.ts';
import { Track } from './track.ts';

const LOST = Buffer.alloc(0);
const CACHED_MESSAGES = 50_000;

/** The messages that were logged from the start of one chunk until that of the next, whichever chunks hold them. */
interface Slice {
  number: number;
  firstIndex: number;
  messages: { timeNs: number; logNs: number; share: ChunkShare; offset: number }[];
}

/**
 * A topic of another program's files, in the order of its log times. Only the indexes around a time are read.
 * Messages with one log time keep the order of the file, and are set a nanosecond apart as far as there is room.
 */
export class ForeignTrack extends Track {
  readonly firstIndex = 0;
  readonly length: number;
  readonly #chunks: ForeignChunks;
  /** By their start. */
  readonly #shares: ChunkShare[];
  /** For each share: how many messages those before it have, and the latest end among it and them. */
  readonly #countsBefore = [0];
  readonly #reachesNs: number[] = [];
  readonly #startsNs: number[];
  readonly #slices = new LRUCache<number, Slice>({
    maxSize: CACHED_MESSAGES,
    sizeCalculation: ({ messages }) => Math.min(CACHED_MESSAGES, 8 + messages.length),
  });
  #last: Slice | undefined;

  constructor(topic: string, shares: ChunkShare[], chunks: ForeignChunks) {
    super(topic, 'foreign');
    this.#chunks = chunks;
    this.#shares = shares.toSorted((a, b) => a.chunk.startNs - b.chunk.startNs);
    for (const { chunk, count } of this.#shares) {
      this.#countsBefore.push((this.#countsBefore.at(-1) ?? 0) + count);
      this.#reachesNs.push(Math.max(chunk.endNs, this.#reachesNs.at(-1) ?? 0));
    }
    this.length = this.#countsBefore.at(-1) ?? 0;
    this.#startsNs = [...new Set(this.#shares.map(({ chunk }) => chunk.startNs))];
  }

  append(): never {
    throw new Error('This file is open for reading only');
  }

  countUpTo(timeNs: number, toleranceNs = 0): number {
    const { started, open } = this.#around(Math.floor(timeNs) + 1);
    // A chunk holds many topics, so its index is dearer than that of one of ours.
    if (toleranceNs > 0 && open.every(({ chunk }) => chunk.endNs - chunk.startNs < 4 * toleranceNs))
      return open.reduce(
        (sum, { chunk, count }) =>
          sum - Math.floor((count * (chunk.endNs - timeNs)) / (chunk.endNs - chunk.startNs)),
        started,
      );
    const number = countAtMost(this.#startsNs.length, (at) => this.#startsNs[at] ?? 0, timeNs) - 1;
    if (number < 0) return 0;
    const { firstIndex, messages } = this.#slice(number);
    return firstIndex + countAtMost(messages.length, (at) => messages[at]?.timeNs ?? 0, timeNs);
  }

  timeAt(index: number): number | undefined {
    return this.#messageAt(index)?.timeNs;
  }

  /** A message that is lost has no bytes. */
  *readRaw(from: number, to: number): Generator<RawRecord> {
    const { topic, encoding } = this;
    for (let index = Math.max(0, from), message; index < to && (message = this.#messageAt(index)); index++) {
      const { timeNs, logNs, share, offset } = message;
      yield { topic, encoding, timeNs, index, bytes: this.#chunks.message(share, offset, logNs) ?? LOST };
    }
  }

  #messageAt(index: number) {
    if (!(index >= 0 && index < this.length)) return undefined;
    const near = this.#last?.messages[index - this.#last.firstIndex];
    if (near) return near;
    const number = countAtMost(this.#startsNs.length, (at) => Number(!this.#beginsBy(at, index)), 0) - 1;
    const { firstIndex, messages } = this.#slice(number);
    return messages[index - firstIndex];
  }

  /** Whether a slice's first index is at most `index`. The counts nearly always tell, with no index read. */
  #beginsBy(number: number, index: number): boolean {
    const startNs = this.#startsNs[number] ?? 0;
    const { started, open } = this.#around(startNs);
    if (started <= index) return true;
    return (
      open.reduce((sum, { count }) => sum - count, started) <= index && this.#countBefore(startNs) <= index
    );
  }

  /** How many messages the shares that begin before a time have, and those of them that reach it. */
  #around(timeNs: number): { started: number; open: ChunkShare[] } {
    const end = countAtMost(
      this.#shares.length,
      (at) => Number((this.#shares[at]?.chunk.startNs ?? 0) >= timeNs),
      0,
    );
    return { started: this.#countsBefore[end] ?? 0, open: this.#reaching(timeNs, end) };
  }

  /** Of the first `end` shares. */
  #reaching(timeNs: number, end: number): ChunkShare[] {
    const first = countAtMost(end, (at) => Number((this.#reachesNs[at] ?? 0) >= timeNs), 0);
    return this.#shares.slice(first, end).filter(({ chunk }) => chunk.endNs >= timeNs);
  }

  #countBefore(timeNs: number): number {
    const { started, open } = this.#around(timeNs);
    const timesNs = open.flatMap((share) => Array.from(this.#chunks.index(share).timesNs));
    return started - timesNs.filter((logNs) => logNs >= timeNs).length;
  }

  #slice(number: number): Slice {
    if (this.#last?.number !== number) this.#last = this.#slices.get(number) ?? this.#readSlice(number);
    return this.#last;
  }

  #readSlice(number: number): Slice {
    const [startNs = 0, endNs = Infinity] = this.#startsNs.slice(number, number + 2);
    const begun = countAtMost(this.#shares.length, (at) => this.#shares[at]?.chunk.startNs ?? 0, startNs);
    const messages: Slice['messages'] = [];
    for (const share of this.#reaching(startNs, begun)) {
      const { timesNs, offsets } = this.#chunks.index(share);
      for (let at = 0; at < timesNs.length; at++) {
        const logNs = timesNs[at] ?? 0;
        if (logNs >= startNs && logNs < endNs)
          messages.push({ timeNs: logNs, logNs, share, offset: offsets[at] ?? 0 });
      }
    }
    messages.sort(
      ({ logNs, share: { chunk }, offset }, other) =>
        logNs - other.logNs ||
        chunk.segment - other.share.chunk.segment ||
        chunk.at - other.share.chunk.at ||
        offset - other.offset,
    );
    let previousNs = -1;
    for (const message of messages)
      previousNs = message.timeNs = Math.max(message.logNs, Math.min(previousNs + 1, endNs - 1));
    const slice = { number, firstIndex: this.#countBefore(startNs), messages };
    this.#slices.set(number, slice);
    return slice;
  }
}
