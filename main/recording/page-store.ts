import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { Static, TSchema } from 'typebox';
import { violations } from '#shared/awp/validation.ts';
import { MIB } from '#shared/base/limits.ts';
import { declined, messageOf, ProblemError } from '#shared/base/problem.ts';
import type { Pages } from '#shared/tables/pages.ts';
import { compressBlock, decompress } from './compression.ts';
import type { Bytes } from './sink.ts';
import { Spool } from './spool.ts';

const BLOCK_BYTES = 32 * 1024;
const LENGTH_BYTES = 4;
/** Each block has its stored length and its CRC-32 in the directory. */
export const DIRECTORY_ENTRY_BYTES = 8;
const COPIED_BYTES = MIB;

/** The tables of a file cannot be relied on, so it has to be read again. */
export class TablesFault extends ProblemError {
  constructor(reason: string) {
    const detail = `They cannot be used, since ${reason}.`;
    super({
      kind: 'invalid-input',
      title: 'The recording’s tables are being rebuilt',
      detail,
      advice: 'Try again.',
    });
  }
}

/** Pages that were saved: their blocks, one after another from `at` on. */
export interface SavedPages {
  bytes: Bytes;
  at: number;
  directory: Buffer;
  /** Whether they came from a file, and not from another thread. */
  isForeign: boolean;
}

/** Keeps the pages of a source's tables as one run of bytes, in compressed blocks. A ref is a place in that run. */
export class PageStore implements Pages {
  /** Called before a `TablesFault` is thrown. */
  onFault: (() => void) | undefined;
  readonly #saved: SavedPages | undefined;
  readonly #savedBlocks: number;
  /** The blocks that follow the saved ones. */
  #spool: Pick<Spool, 'append'>;
  readonly #own: Spool;
  /** Where each block ends, as it is stored. */
  readonly #ends: number[] = [];
  readonly #crcs: number[] = [];
  #open = Buffer.alloc(BLOCK_BYTES);
  #openBytes = 0;
  #isClosed = false;
  readonly #blocks = new LRUCache<number, Buffer>({ max: 64 });
  readonly #numbers = new LRUCache<number, Float64Array>({
    maxSize: 6 * MIB,
    sizeCalculation: ({ byteLength }) => 200 + byteLength,
  });

  /** Without a scratch folder it stays in memory. */
  constructor(scratchFolder?: string, saved?: SavedPages) {
    this.#spool = this.#own = new Spool(scratchFolder);
    this.#saved = saved;
    for (let at = 0; saved && at < saved.directory.length; at += DIRECTORY_ENTRY_BYTES)
      this.#addBlock(saved.directory.readUInt32LE(at), saved.directory.readUInt32LE(at + 4));
    this.#savedBlocks = this.#ends.length;
  }

  write(content: Uint8Array | string): number {
    const ref = this.#length;
    const length = typeof content === 'string' ? Buffer.byteLength(content) : content.length;
    const at = this.#openBytes + LENGTH_BYTES;
    if (typeof content === 'string' && at + length < BLOCK_BYTES) {
      this.#open.writeUInt32LE(length, this.#openBytes);
      this.#openBytes = at + this.#open.write(content, at);
      return ref;
    }
    this.#append(new Uint8Array(Uint32Array.of(length).buffer));
    this.#append(typeof content === 'string' ? Buffer.from(content) : content);
    return ref;
  }

  readBytes(ref: number): Buffer {
    return this.#read(ref + LENGTH_BYTES, this.#read(ref, LENGTH_BYTES).readUInt32LE());
  }

  readText(ref: number): string {
    return this.readBytes(ref).toString();
  }

  readNumbers(ref: number): Float64Array {
    let numbers = this.#numbers.get(ref);
    if (!numbers) {
      const { buffer, length } = new Uint8Array(this.readBytes(ref));
      this.#numbers.set(ref, (numbers = new Float64Array(buffer, 0, Math.floor(length / 8))));
    }
    return numbers;
  }

  isForeign(ref: number): boolean {
    return this.#saved?.isForeign === true && ref < this.#savedBlocks * BLOCK_BYTES;
  }

  checked<Schema extends TSchema>(schema: Schema, value: unknown): Static<Schema> {
    const [fault] = violations(schema, value);
    return fault ? this.reject(`a value at “${fault.path}” ${fault.message}`) : (value as Static<Schema>);
  }

  reject(reason: string): never {
    this.onFault?.();
    throw new TablesFault(reason);
  }

  /**
   * Lets `save` write what tables hold in memory, and then takes that back, so that nothing is left of it here. Returns
   * all the blocks as they then were, which have to be read before anything else is written.
   */
  snapshot<Root>(save: () => Root) {
    const [open, openBytes, count] = [this.#open, this.#openBytes, this.#ends.length];
    const added: Uint8Array[] = [];
    this.#open = Buffer.from(open);
    this.#spool = { append: (pieces) => added.push(...pieces) };
    try {
      const root = save();
      if (this.#openBytes > 0) this.#append(new Uint8Array(BLOCK_BYTES - this.#openBytes));
      const directory = Buffer.alloc(this.#ends.length * DIRECTORY_ENTRY_BYTES);
      for (const [number, end] of this.#ends.entries()) {
        const at = directory.writeUInt32LE(end - this.#startOf(number), number * DIRECTORY_ENTRY_BYTES);
        directory.writeUInt32LE(this.#crcs[number] ?? 0, at);
      }
      return { root, directory, storedBytes: this.#ends.at(-1) ?? 0, blocks: this.#storedBlocks(added) };
    } finally {
      [this.#open, this.#openBytes, this.#spool] = [open, openBytes, this.#own];
      this.#ends.length = this.#crcs.length = count;
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#own.close();
  }

  get #length(): number {
    return this.#ends.length * BLOCK_BYTES + this.#openBytes;
  }

  *#storedBlocks(added: Uint8Array[]): Generator<Uint8Array> {
    const [saved, size] = [this.#saved, this.#startOf(this.#savedBlocks)];
    for (let at = 0; saved && at < size; at += COPIED_BYTES)
      yield saved.bytes.read(saved.at + at, Math.min(COPIED_BYTES, size - at));
    yield* this.#own.pieces();
    yield* added;
  }

  #startOf(block: number): number {
    return this.#ends[block - 1] ?? 0;
  }

  #addBlock(storedBytes: number, crc: number): void {
    this.#ends.push(this.#startOf(this.#ends.length) + storedBytes);
    this.#crcs.push(crc);
  }

  #append(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length;) {
      const part = bytes.subarray(at, at + BLOCK_BYTES - this.#openBytes);
      this.#open.set(part, this.#openBytes);
      [at, this.#openBytes] = [at + part.length, this.#openBytes + part.length];
      if (this.#openBytes < BLOCK_BYTES) return;
      const stored = compressBlock(this.#open);
      this.#spool.append([stored]);
      this.#addBlock(stored.length, crc32(stored));
      // What was read from it stays valid.
      [this.#open, this.#openBytes] = [Buffer.allocUnsafeSlow(BLOCK_BYTES), 0];
    }
  }

  #read(from: number, length: number): Buffer {
    if (this.#isClosed) throw declined('That source has been closed');
    if (!(Number.isInteger(from) && from >= 0 && from + length <= this.#length))
      this.reject('a row points outside them');
    const [first, at] = [Math.floor(from / BLOCK_BYTES), from % BLOCK_BYTES];
    if (at + length <= BLOCK_BYTES) return this.#block(first).subarray(at, at + length);
    const blocks = Array.from({ length: Math.ceil((at + length) / BLOCK_BYTES) }, (_, step) =>
      this.#block(first + step).subarray(step === 0 ? at : 0),
    );
    return Buffer.concat(blocks, length);
  }

  #block(number: number): Buffer {
    if (number === this.#ends.length) return this.#open;
    let block = this.#blocks.get(number);
    if (!block) this.#blocks.set(number, (block = this.#unpack(number)));
    return block;
  }

  #unpack(number: number): Buffer {
    const [start, saved] = [this.#startOf(number), this.#saved];
    const length = this.#startOf(number + 1) - start;
    const stored =
      saved && number < this.#savedBlocks
        ? saved.bytes.read(saved.at + start, length)
        : this.#own.read(start - this.#startOf(this.#savedBlocks), length);
    if (crc32(stored) !== this.#crcs[number]) this.reject('a checksum is wrong');
    try {
      return decompress('zstd', stored, BLOCK_BYTES);
    } catch (error) {
      return this.reject(messageOf(error));
    }
  }
}
