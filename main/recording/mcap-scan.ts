// Finds the chunks of a recording without its summary, which a file that was cut short lacks.
import { isDeepStrictEqual } from 'node:util';
import { MCAP_MAGIC, McapStreamReader, Opcode, type Channel, type TypedMcapRecord } from '@mcap/core';
import { MIB } from '#shared/base/limits.ts';
import { ProblemError } from '#shared/base/problem.ts';
import { PRODUCT } from '#shared/base/product.ts';
import { COMPRESSIONS, decompress } from './compression.ts';
import { MESSAGE, recordEnd, RECORD_PREFIX_BYTES, viewOf, type ChunkPlace } from './mcap-layout.ts';
import { isPlausible, LONGEST_PREFIX_BYTES, readChunkPrefix, readLogTime } from './mcap-prefix.ts';
import { fromMetadata, type RecordingHeader } from './recording-header.ts';
import type { Bytes } from './sink.ts';
import { TABLES_NAME } from './table-image.ts';

const MAX_SMALL_RECORD_BYTES = 16 * MIB;
/** Messages that are in no chunk are taken as chunks of about this size. */
const LOOSE_RUN_BYTES = MIB;
const EMPTY_RUN = { storedBytes: 0, recordsBytes: 0, compression: 0, crc: 0 };
const [FOOTER_BYTES, DATA_END_BYTES, CRC_BYTES] = [29, 13, 4];
const {
  ATTACHMENT,
  CHANNEL,
  CHUNK,
  DATA_END,
  FOOTER,
  METADATA,
  SCHEMA,
  STATISTICS,
}: Record<keyof typeof Opcode, number> = Opcode;

/** Why a walk did not reach the file's end. After `damage` there is more, which cannot be found. */
export interface Stop {
  cause: 'cut' | 'damage';
  atByte: number;
}

export interface FoundChunk extends ChunkPlace {
  startNs: number;
  endNs: number;
}

interface FoundRecord {
  opcode: number;
  at: number;
  end: number;
  prefix: Buffer;
}

function parse(record: Uint8Array): TypedMcapRecord | undefined {
  try {
    const parser = new McapStreamReader({ noMagicPrefix: true });
    parser.append(record);
    return parser.nextRecord();
  } catch {
    return undefined;
  }
}

const refusal = (title: string, more = {}) => new ProblemError({ kind: 'invalid-input', title, ...more });

/** Walks one MCAP file, as the studio wrote it or another tool repacked it, reading only the start of each chunk. */
export class McapScan {
  readonly header: RecordingHeader;
  stop: Stop | undefined;
  /** How the file's summary disagrees with what the walk found. No checksum covers either. */
  mismatch: string | undefined;
  /** Whether the walk got past the last chunk that was written. */
  hasAllChunks = false;
  /** Where the tables end, if the walk came upon any. */
  foundTablesEnd: number | undefined;
  readonly #bytes: Bytes;
  readonly #size: number;
  readonly #channels = new Map<number, Channel>();
  /** The chunks that have not been searched for the topics that they define, first in the file last. */
  #unsearched: FoundChunk[] = [];

  /** Throws if it is not a recording that this studio reads. */
  constructor(bytes: Bytes, size: number) {
    [this.#bytes, this.#size] = [bytes, size];
    this.header = fromMetadata(this.#findMetadata());
  }

  /** Where the tables end if the file is as the studio finished it, which is known without a walk. */
  get expectedTablesEnd(): number | undefined {
    const at = this.#size - MCAP_MAGIC.length - FOOTER_BYTES;
    const footer = at > 0 && this.#hasEnding ? this.#prefixAt(at) : undefined;
    const summaryAt = footer?.[0] === FOOTER ? Number(footer.readBigUInt64LE(RECORD_PREFIX_BYTES)) : Infinity;
    return summaryAt <= at ? summaryAt - DATA_END_BYTES - CRC_BYTES : undefined;
  }

  *chunks(): Generator<FoundChunk> {
    const found: FoundChunk[] = [];
    let [at, count] = [MCAP_MAGIC.length, 0];
    let loose: FoundChunk | undefined;
    for (const record of this.#records(at)) {
      const { opcode, prefix, end } = record;
      if (at > MCAP_MAGIC.length && !isPlausible(prefix)) break;
      if (opcode === CHANNEL && !this.#isDefined(this.#parse(record))) break;
      if (loose && (opcode !== MESSAGE || loose.storedBytes >= LOOSE_RUN_BYTES)) {
        yield loose;
        loose = undefined;
      }
      if (opcode === MESSAGE) {
        const timeNs = this.#timeOf(readLogTime(prefix));
        if (!loose) found.push((loose = { ...EMPTY_RUN, recordsOffset: at, startNs: timeNs, endNs: timeNs }));
        loose.storedBytes = loose.recordsBytes = end - loose.recordsOffset;
        [loose.startNs, loose.endNs] = [Math.min(loose.startNs, timeNs), Math.max(loose.endNs, timeNs)];
      } else if (opcode === CHUNK) {
        const { startTime, endTime, prefixBytes, ...facts } = readChunkPrefix(prefix);
        const times = { startNs: this.#timeOf(startTime), endNs: this.#timeOf(endTime) };
        const chunk = { ...facts, ...times, recordsOffset: at + prefixBytes };
        found.push(chunk);
        count += 1;
        yield chunk;
      } else if (opcode === ATTACHMENT && prefix.includes(TABLES_NAME)) this.foundTablesEnd = end - CRC_BYTES;
      at = end;
      if ((this.hasAllChunks = opcode === DATA_END)) break;
    }
    if (loose) yield loose;
    this.#unsearched = found.reverse();

    const extraBytes = this.hasAllChunks ? this.#bytesAfterEnding(at) : 0;
    if (extraBytes > 0) this.mismatch = `${extraBytes} bytes follow its end, and were not read`;
    else if (this.hasAllChunks && this.#hasEnding) this.#compareSummary(at, count);
    else this.stop = { cause: this.#isCutAt(at) ? 'cut' : 'damage', atByte: at };
  }

  /** Throws, with the reason, if they cannot be unpacked. */
  recordsOf({ compression, recordsOffset, storedBytes, recordsBytes }: FoundChunk): Buffer {
    const stored = this.#bytes.read(recordsOffset, storedBytes);
    return decompress(COMPRESSIONS[compression] ?? 'unknown', stored, recordsBytes);
  }

  /** Takes note of a chunk's record that is no message. Throws if a chunk may not hold it. */
  define(record: Buffer): void {
    if (record[0] !== SCHEMA && !this.#isDefined(parse(record)))
      throw new Error('it holds a record of an unknown kind');
  }

  /** Other writers define a topic in the first chunk that has it, and in a summary only if there is one. */
  channel(id: number): Channel | undefined {
    for (let chunk; !this.#channels.has(id) && (chunk = this.#unsearched.pop());) {
      try {
        const records = this.recordsOf(chunk);
        for (let at = 0, end; at < records.length; at = end) {
          end = recordEnd(viewOf(records), at);
          if (records[at] === CHANNEL) this.define(records.subarray(at, end));
        }
      } catch {
        // Its damage is reported when its own turn comes.
      }
    }
    return this.#channels.get(id);
  }

  /** The studio writes it second. Another tool may put it anywhere. */
  #findMetadata(): Map<string, string> {
    let [hasData, isFinished] = [false, false];
    for (const record of this.#records(MCAP_MAGIC.length)) {
      const metadata = record.opcode === METADATA ? this.#parse(record) : undefined;
      if (metadata?.type === 'Metadata' && metadata.name === PRODUCT.name) return metadata.metadata;
      hasData ||= record.opcode === CHUNK || record.opcode === MESSAGE;
      if ((isFinished = record.opcode === DATA_END)) break;
    }
    if (isFinished || hasData)
      throw refusal('This recording lacks its header', {
        detail: `It has no metadata record named “${PRODUCT.name}”, which says when it began.`,
        advice: 'If another tool rewrote it, have that tool keep the metadata.',
      });
    throw refusal(
      this.#hasEnding ? 'This recording’s header is damaged' : 'This recording ends before its first record',
    );
  }

  /** False unless it is a topic that is new, or as it was defined before. */
  #isDefined(channel: TypedMcapRecord | undefined): boolean {
    if (channel?.type !== 'Channel') return false;
    if (!this.#channels.has(channel.id)) this.#channels.set(channel.id, channel);
    return isDeepStrictEqual(this.#channels.get(channel.id), channel);
  }

  #timeOf(time: bigint): number {
    return Number(time - this.header.epochNs);
  }

  get #hasEnding(): boolean {
    const at = this.#size - MCAP_MAGIC.length;
    return at > 0 && this.#bytes.read(at, MCAP_MAGIC.length).equals(Buffer.from(MCAP_MAGIC));
  }

  /** Two recordings joined with `cat` would otherwise pass for the first. Zeros hold nothing. */
  #bytesAfterEnding(summaryAt: number): number {
    for (const { opcode, end: footerEnd } of this.#records(summaryAt)) {
      const end = footerEnd + MCAP_MAGIC.length;
      if (opcode === FOOTER)
        return end < this.#size && this.#bytes.read(end, 1)[0] !== 0 ? this.#size - end : 0;
    }
    return 0;
  }

  /** A cut leaves the start of a sound record, or the zeros of a power cut. */
  #isCutAt(at: number): boolean {
    if (this.hasAllChunks) return true;
    if (this.#hasEnding) return false;
    const prefix = this.#prefixAt(at);
    const isZeroed = this.#bytes.read(this.#size - 1, 1)[0] === 0 && prefix.at(-1) === 0;
    const [whole] = this.#records(at);
    return prefix.length < RECORD_PREFIX_BYTES || isZeroed || (!whole && isPlausible(prefix));
  }

  /** The summary has a copy of each topic, and counts the chunks. */
  #compareSummary(summaryAt: number, chunkCount: number): void {
    for (const record of this.#records(summaryAt)) {
      if (record.opcode === CHANNEL && !this.#isDefined(this.#parse(record)))
        this.mismatch = 'its summary names a topic otherwise than its chunks do';
      if (record.opcode !== STATISTICS) continue;
      const counts = this.#parse(record);
      if (counts?.type === 'Statistics' && counts.chunkCount !== chunkCount)
        this.mismatch ??= `its summary counts ${counts.chunkCount} chunks, and ${chunkCount} were found`;
      return;
    }
  }

  #prefixAt(at: number): Buffer {
    return this.#bytes.read(at, Math.max(0, Math.min(LONGEST_PREFIX_BYTES, this.#size - at)));
  }

  /** The records from a place on, as far as they are wholly in the file. Zeros are what a power cut leaves. */
  *#records(from: number): Generator<FoundRecord> {
    for (let at = from; ;) {
      const prefix = this.#prefixAt(at);
      const [opcode] = prefix;
      const end = prefix.length < RECORD_PREFIX_BYTES ? Infinity : at + recordEnd(viewOf(prefix), 0);
      if (!opcode || end > this.#size) return;
      yield { opcode, at, end, prefix };
      at = end;
    }
  }

  #parse({ at, end }: FoundRecord): TypedMcapRecord | undefined {
    return end - at > MAX_SMALL_RECORD_BYTES ? undefined : parse(this.#bytes.read(at, end - at));
  }
}
