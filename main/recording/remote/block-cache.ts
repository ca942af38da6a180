import { LRUCache } from 'lru-cache';
import { MIB } from '#shared/base/limits.ts';
import type { RangeFetcher } from './range-fetcher.ts';

export const BLOCK_BYTES = 64 * 1024;
const CACHED_BLOCKS = (64 * MIB) / BLOCK_BYTES;
const MOST_BLOCKS_AHEAD = (8 * MIB) / BLOCK_BYTES;
/** A request for the next stretch is started early once the reading has gone this far in order. */
const BLOCKS_BEFORE_PREFETCH = (4 * MIB) / BLOCK_BYTES;
/** A reading that skips this little still counts as going in order. */
const MOST_BLOCKS_SKIPPED = 4;

/** Blocks from `first` up to, and without, `end`. */
interface Stretch {
  first: number;
  end: number;
}

/** Reads a remote file through a bounded cache. The longer a reading goes in order, the further it is fetched ahead. */
export class BlockCache {
  readonly #fetcher: Pick<RangeFetcher, 'start'>;
  readonly #size: number;
  readonly #blocks = new LRUCache<number, Uint8Array>({ max: CACHED_BLOCKS });
  /** What has been fetched in order. */
  #run: Stretch = { first: 0, end: 0 };
  #prefetch: (Stretch & { take: () => Uint8Array }) | undefined;

  /** `head` is the start of the file, in whole blocks unless it is all of it. */
  constructor(fetcher: Pick<RangeFetcher, 'start'>, size: number, head?: Uint8Array) {
    [this.#fetcher, this.#size] = [fetcher, size];
    if (head) this.#keep(0, head);
  }

  read(offset: number, length: number): Buffer {
    if (offset < 0 || offset + length > this.#size)
      throw new RangeError(`The file has no bytes ${offset} to ${offset + length}`);
    const [bytes, end] = [Buffer.allocUnsafeSlow(length), Math.ceil((offset + length) / BLOCK_BYTES)];
    for (let at = offset; at < offset + length;) {
      const number = Math.floor(at / BLOCK_BYTES);
      const block = this.#blocks.get(number);
      if (block) {
        const part = block.subarray(at % BLOCK_BYTES, offset + length - number * BLOCK_BYTES);
        bytes.set(part, at - offset);
        at += part.length;
      } else {
        this.#fetch(number, end);
      }
    }
    return bytes;
  }

  /** Brings block `first` into the cache, with what follows it up to `neededEnd` and perhaps beyond. */
  #fetch(first: number, neededEnd: number): void {
    const prefetch = this.#prefetch;
    const isPrefetched = prefetch && first >= prefetch.first && first < prefetch.end;
    const isInOrder = first >= this.#run.end && first <= this.#run.end + MOST_BLOCKS_SKIPPED;
    const run = isPrefetched || isInOrder ? this.#run : { first, end: first };
    const ahead = Math.floor((run.end - run.first) / 2);
    const fetch = isPrefetched ? prefetch : this.#start(first, Math.max(neededEnd, first + ahead));
    if (isPrefetched) this.#prefetch = undefined;
    this.#keep(fetch.first, fetch.take());
    this.#run = { first: run.first, end: fetch.end };
    if (run.end - run.first >= BLOCKS_BEFORE_PREFETCH) this.#startPrefetch(fetch.end, fetch.end + ahead);
  }

  #startPrefetch(first: number, end: number): void {
    if (first * BLOCK_BYTES >= this.#size || this.#blocks.has(first)) return;
    // One that the reading has turned away from is collected, so that only one is ever held outside the cache.
    const abandoned = this.#prefetch;
    this.#prefetch = this.#start(first, end);
    if (abandoned) this.#keep(abandoned.first, abandoned.take());
  }

  #start(first: number, wantedEnd: number): Stretch & { take: () => Uint8Array } {
    let end = Math.min(wantedEnd, first + MOST_BLOCKS_AHEAD, Math.ceil(this.#size / BLOCK_BYTES));
    while (end > first + 1 && this.#blocks.has(end - 1)) end--;
    const take = this.#fetcher.start(first * BLOCK_BYTES, Math.min(this.#size, end * BLOCK_BYTES));
    return { first, end, take };
  }

  /** Each block gets memory of its own, or one that stays would hold all that came with it. */
  #keep(first: number, bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length; at += BLOCK_BYTES)
      this.#blocks.set(first + at / BLOCK_BYTES, new Uint8Array(bytes.subarray(at, at + BLOCK_BYTES)));
  }
}
