// Finds the chunks of a recording without its summary, which a file that was cut short lacks.
import { MCAP_MAGIC, McapStreamReader, Opcode, type Channel } from '@mcap/core';
import { LIMITS } from '#shared/limits.ts';
import { ProblemError } from '#shared/problem.ts';
import { PRODUCT } from '#shared/product.ts';
import { CHUNK_PREFIX_BYTES, RECORD_PREFIX_BYTES } from '../store/mcap-layout.ts';
import { fromMetadata, type RecordingHeader } from '../store/recording-header.ts';
import type { Bytes } from '../store/sink.ts';
import { notOurs } from './file-kind.ts';

const MAX_SMALL_RECORD_BYTES = 16 * 1024 * 1024;
const OPCODES = new Map<unknown, Opcode>(
  [Opcode.CHANNEL, Opcode.CHUNK, Opcode.DATA_END, Opcode.FOOTER].map((opcode) => [opcode, opcode]),
);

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
  /** Where the walk stopped early, if it did. */
  cutAt: number | undefined;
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
    if (!second)
      throw new ProblemError({ kind: 'invalid-input', title: 'This recording ends before its first record' });
    if (second.type !== 'Metadata' || second.name !== PRODUCT.name) throw rewritten();
    this.header = fromMetadata(second.metadata);
  }

  *chunks(): Generator<FoundChunk> {
    for (let record; (record = this.#peek());) {
      const { opcode, end, prefix } = record;
      if (opcode === Opcode.FOOTER && end + MCAP_MAGIC.length <= this.#size) return;
      this.hasAllChunks ||= opcode === Opcode.DATA_END;
      if (opcode === Opcode.CHANNEL) {
        const channel = this.#nextSmall();
        if (channel?.type !== 'Channel') break;
        this.channels.set(channel.id, channel);
      } else if (opcode === Opcode.CHUNK) {
        const recordsOffset = this.#at + CHUNK_PREFIX_BYTES;
        if (end < recordsOffset || end - recordsOffset > LIMITS.chunkBytes) break;
        if (/^(zstd|lz4)/.test(prefix.toString('latin1', RECORD_PREFIX_BYTES + 32))) throw rewritten();
        const timeAt = (at: number) =>
          Number(prefix.readBigUInt64LE(RECORD_PREFIX_BYTES + at) - this.header.epochNs);
        const crc = prefix.readUInt32LE(RECORD_PREFIX_BYTES + 24);
        yield { startNs: timeAt(0), endNs: timeAt(8), crc, recordsOffset, indexOffset: end };
      }
      this.#at = end;
    }
    this.cutAt = this.#at;
  }

  /** The next record, if all of it is in the file. Zeros are what a power cut leaves. */
  #peek(): { opcode: Opcode | undefined; end: number; prefix: Buffer } | undefined {
    const length = Math.min(CHUNK_PREFIX_BYTES, this.#size - this.#at);
    if (length < RECORD_PREFIX_BYTES) return undefined;
    const prefix = this.#bytes.read(this.#at, length);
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
