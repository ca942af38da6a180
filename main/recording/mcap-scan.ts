// Finds the chunks of a recording without its summary, which a file that was cut short lacks.
import { MCAP_MAGIC, McapStreamReader, Opcode, type Channel } from '@mcap/core';
import { LIMITS } from '#shared/base/limits.ts';
import { ProblemError } from '#shared/base/problem.ts';
import { PRODUCT } from '#shared/base/product.ts';
import {
  CHUNK_PREFIX_BYTES,
  INDEX_ENTRY_BYTES,
  INDEX_PREFIX_BYTES,
  RECORD_PREFIX_BYTES,
} from './mcap-layout.ts';
import { fromMetadata, type RecordingHeader } from './recording-header.ts';
import type { Bytes } from './sink.ts';
import { notOurs } from './not-ours.ts';

const MAX_SMALL_RECORD_BYTES = 16 * 1024 * 1024;
const OPCODES = new Map<unknown, Opcode>(
  [Opcode.CHANNEL, Opcode.CHUNK, Opcode.MESSAGE_INDEX, Opcode.DATA_END].map((opcode) => [opcode, opcode]),
);
const FOOTER: number = Opcode.FOOTER;
const DATA_END_BYTES = RECORD_PREFIX_BYTES + 4;
/** A chunk's prefix gives the size of its records in these places, besides its own length. */
const CHUNK_SIZES_AT = [RECORD_PREFIX_BYTES + 16, CHUNK_PREFIX_BYTES - 8];

/** Why a walk did not reach the file's end. After `damage` there is more, which cannot be found. */
export interface Stop {
  cause: 'cut' | 'damage';
  atByte: number;
}

export interface FoundChunk {
  startNs: number;
  endNs: number;
  crc: number;
  recordsOffset: number;
  indexOffset: number;
}

const rewritten = () =>
  new ProblemError({
    kind: 'invalid-input',
    title: 'This recording was rewritten by another tool',
    detail: 'Its chunks are compressed or mix topics.',
    advice: 'Open the file as the studio wrote it; one that was cut short needs no repair.',
  });

/** Walks one MCAP file, reading only the first bytes of each chunk. */
export class McapScan {
  readonly header: RecordingHeader;
  readonly channels = new Map<number, Channel>();
  stop: Stop | undefined;
  /** How the file's summary disagrees with what the walk found. No checksum covers either. */
  mismatch: string | undefined;
  /** Whether the walk got past the last chunk that was written. */
  hasAllChunks = false;
  readonly #bytes: Bytes;
  readonly #size: number;
  readonly #parser = new McapStreamReader({ noMagicPrefix: true });
  #at: number = MCAP_MAGIC.length;

  /** Throws if it is not a recording that this studio reads. */
  constructor(bytes: Bytes, size: number) {
    [this.#bytes, this.#size] = [bytes, size];
    const first = this.#nextSmall();
    if (first?.type === 'Header' && first.profile !== PRODUCT.name)
      throw notOurs(
        `an MCAP file from another tool${first.profile && `, with profile “${first.profile.slice(0, 40)}”`}`,
      );
    const second = first && this.#nextSmall();
    if (!second) {
      const title = this.#hasEnding
        ? 'This recording’s header is damaged'
        : 'This recording ends before its first record';
      throw new ProblemError({ kind: 'invalid-input', title });
    }
    if (second.type !== 'Metadata' || second.name !== PRODUCT.name) throw rewritten();
    this.header = fromMetadata(second.metadata);
  }

  *chunks(): Generator<FoundChunk> {
    let count = 0;
    for (let record; (record = this.#peek()) && !this.hasAllChunks;) {
      const { opcode, end, prefix } = record;
      if (!this.#isPlausible(prefix)) break;
      if (opcode === Opcode.CHANNEL) {
        const channel = this.#nextSmall();
        if (channel?.type !== 'Channel') break;
        this.channels.set(channel.id, channel);
      } else if (opcode === Opcode.CHUNK) {
        const timeAt = (at: number) =>
          Number(prefix.readBigUInt64LE(RECORD_PREFIX_BYTES + at) - this.header.epochNs);
        const crc = prefix.readUInt32LE(RECORD_PREFIX_BYTES + 24);
        const recordsOffset = this.#at + CHUNK_PREFIX_BYTES;
        count += 1;
        yield { startNs: timeAt(0), endNs: timeAt(8), crc, recordsOffset, indexOffset: end };
      }
      this.hasAllChunks = opcode === Opcode.DATA_END;
      this.#at = end;
    }
    const extraBytes = this.hasAllChunks ? this.#bytesAfterEnding() : 0;
    if (extraBytes > 0) this.mismatch = `${extraBytes} bytes follow its end, and were not read`;
    else if (this.hasAllChunks && this.#hasEnding) this.#compareSummary(count);
    else this.stop = { cause: this.#isCutHere ? 'cut' : 'damage', atByte: this.#at };
  }

  get #hasEnding(): boolean {
    const at = this.#size - MCAP_MAGIC.length;
    return at > 0 && this.#bytes.read(at, MCAP_MAGIC.length).equals(Buffer.from(MCAP_MAGIC));
  }

  /** Two recordings joined with `cat` would otherwise pass for the first. Zeros hold nothing. */
  #bytesAfterEnding(): number {
    for (let at = this.#at; at + RECORD_PREFIX_BYTES <= this.#size;) {
      const prefix = this.#bytes.read(at, RECORD_PREFIX_BYTES);
      if (prefix[0] === 0) break;
      at += RECORD_PREFIX_BYTES + Number(prefix.readBigUInt64LE(1));
      if (prefix[0] !== FOOTER) continue;
      const end = at + MCAP_MAGIC.length;
      return end < this.#size && this.#bytes.read(end, 1)[0] !== 0 ? this.#size - end : 0;
    }
    return 0;
  }

  /** A cut leaves the start of a sound record, or the zeros of a power cut. */
  get #isCutHere(): boolean {
    if (this.hasAllChunks) return true;
    if (this.#hasEnding) return false;
    const prefix = this.#prefix();
    const isZeroed = this.#bytes.read(this.#size - 1, 1)[0] === 0 && prefix.at(-1) === 0;
    return prefix.length < RECORD_PREFIX_BYTES || isZeroed || (!this.#peek() && this.#isPlausible(prefix));
  }

  /** Whether the studio could have begun a record so, as far as the prefix goes. */
  #isPlausible(prefix: Buffer): boolean {
    const bytes = RECORD_PREFIX_BYTES + Number(prefix.readBigUInt64LE(1));
    const opcode = OPCODES.get(prefix[0]);
    if (opcode === Opcode.DATA_END) return bytes === DATA_END_BYTES;
    if (opcode === Opcode.CHANNEL) return bytes <= MAX_SMALL_RECORD_BYTES;
    if (opcode === Opcode.MESSAGE_INDEX) {
      if (prefix.length < INDEX_PREFIX_BYTES) return true;
      const entriesBytes = prefix.readUInt32LE(INDEX_PREFIX_BYTES - 4);
      return bytes === INDEX_PREFIX_BYTES + entriesBytes && entriesBytes % INDEX_ENTRY_BYTES === 0;
    }
    const recordsBytes = bytes - CHUNK_PREFIX_BYTES;
    if (opcode !== Opcode.CHUNK || recordsBytes < 0 || recordsBytes > LIMITS.chunkBytes) return false;
    if (/^(zstd|lz4)/.test(prefix.toString('latin1', RECORD_PREFIX_BYTES + 32))) throw rewritten();
    const sizes = CHUNK_SIZES_AT.filter((at) => at + 8 <= prefix.length).map((at) =>
      Number(prefix.readBigUInt64LE(at)),
    );
    return sizes.length === 0 || sizes.includes(recordsBytes);
  }

  /** The summary begins with a copy of each topic, and then counts the chunks. */
  #compareSummary(chunkCount: number): void {
    while (this.#peek()?.opcode === Opcode.CHANNEL) {
      // The parser itself refuses a second copy that differs.
      const copy = this.#nextSmall();
      if (copy?.type === 'Channel' && this.channels.has(copy.id)) continue;
      this.mismatch = 'its summary names a topic otherwise than its chunks do';
      return;
    }
    const counts = this.#peek()?.opcode === undefined ? this.#nextSmall() : undefined;
    if (counts?.type === 'Statistics' && counts.chunkCount !== chunkCount)
      this.mismatch = `its summary counts ${counts.chunkCount} chunks, and ${chunkCount} were found`;
  }

  #prefix(): Buffer {
    return this.#bytes.read(this.#at, Math.min(CHUNK_PREFIX_BYTES, this.#size - this.#at));
  }

  /** The next record, if all of it is in the file. Zeros are what a power cut leaves. */
  #peek(): { opcode: Opcode | undefined; end: number; prefix: Buffer } | undefined {
    const prefix = this.#prefix();
    if (prefix.length < RECORD_PREFIX_BYTES) return undefined;
    const end = this.#at + RECORD_PREFIX_BYTES + Number(prefix.readBigUInt64LE(1));
    return prefix[0] === 0 || end > this.#size ? undefined : { opcode: OPCODES.get(prefix[0]), end, prefix };
  }

  #nextSmall() {
    const record = this.#peek();
    if (!record || record.end - this.#at > MAX_SMALL_RECORD_BYTES) return undefined;
    if (record.opcode === Opcode.CHUNK) throw rewritten();
    try {
      this.#parser.append(this.#bytes.read(this.#at, record.end - this.#at));
      const parsed = this.#parser.nextRecord();
      this.#at = record.end;
      return parsed;
    } catch {
      return undefined;
    }
  }
}
