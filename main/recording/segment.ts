import { crc32 } from 'node:zlib';
import { McapRecordBuilder, Opcode, type Channel } from '@mcap/core';
import { PRODUCT } from '#shared/base/product.ts';
import type { ChunkBuilder } from './chunk-builder.ts';
import { compress, COMPRESSIONS } from './compression.ts';
import {
  CHUNK_PREFIX_BYTES,
  RECORD_PREFIX_BYTES,
  INDEX_PREFIX_BYTES,
  type WrittenChunk,
} from './mcap-layout.ts';
import { toMetadata, type RecordingHeader } from './recording-header.ts';
import type { Sink } from './sink.ts';
import { Spool } from './spool.ts';
import { TABLES_NAME, type TableImage } from './table-image.ts';

const TABLES_ATTACHMENT = {
  name: TABLES_NAME,
  mediaType: `application/x.${TABLES_NAME}`,
  logTime: 0n,
  createTime: 0n,
};
const CRC_BYTES = 4;

/** What precedes the tables in their attachment record. MCAP's builder wants all the data in one piece. */
export function tablesPrefix(size: number): Buffer {
  const builder = new McapRecordBuilder();
  builder.writeAttachment({ ...TABLES_ATTACHMENT, data: new Uint8Array() });
  const prefix = Buffer.from(builder.buffer.subarray(0, -CRC_BYTES));
  prefix.writeBigUInt64LE(BigInt(prefix.length - RECORD_PREFIX_BYTES + size + CRC_BYTES), 1);
  prefix.writeBigUInt64LE(BigInt(size), prefix.length - 8);
  return prefix;
}

/** One topic's share of a chunk. */
export interface ChunkPart {
  channel: Channel;
  messages: ChunkBuilder;
}

/** One MCAP file. Each chunk is whole once written, so a file that was never finished can still be read. */
export class Segment {
  readonly sink: Sink;
  readonly #epochNs: bigint;
  readonly #out = new McapRecordBuilder();
  /** The summary's records for the metadata and for each chunk. */
  readonly #indexes: Spool;
  readonly #channels = new Map<Channel, bigint>();
  #chunkCount = 0;
  #span: { start: bigint; end: bigint } | undefined;
  #size = 0;

  constructor(sink: Sink, header: RecordingHeader, scratchFolder: string) {
    this.sink = sink;
    this.#indexes = new Spool(scratchFolder);
    this.#epochNs = header.epochNs;
    this.#out.writeMagic();
    this.#out.writeHeader({ profile: PRODUCT.name, library: `${PRODUCT.name} ${PRODUCT.version}` });
    const offset = BigInt(this.#position);
    const length = this.#out.writeMetadata(toMetadata(header));
    this.#flush();
    this.#out.writeMetadataIndex({ name: PRODUCT.name, offset, length });
    this.#keepIndex();
  }

  get size(): number {
    return this.#size;
  }

  writeChunk(parts: ChunkPart[], mayCompress: boolean): WrittenChunk {
    for (const { channel } of parts) if (!this.#channels.has(channel)) this.#out.writeChannel(channel);
    if (this.#out.length > 0) this.#flush();
    const pieces = parts.flatMap(({ messages }) => messages.pieces);
    const recordsBytes = parts.reduce((sum, { messages }) => sum + messages.byteLength, 0);
    const packed = mayCompress ? compress(pieces) : undefined;
    const [compression, storedBytes] = packed ? ['zstd', packed.length] : ['', recordsBytes];
    const messageStartTime =
      this.#epochNs + BigInt(Math.min(...parts.map(({ messages }) => messages.timesNs[0] ?? 0)));
    const messageEndTime =
      this.#epochNs + BigInt(Math.max(...parts.map(({ messages }) => messages.timesNs.at(-1) ?? 0)));
    const facts = {
      messageStartTime,
      messageEndTime,
      compression,
      uncompressedSize: BigInt(recordsBytes),
      compressedSize: BigInt(storedBytes),
    };
    const chunkStartOffset = BigInt(this.#size);

    // MCAP's builder would copy the records behind this.
    const prefix = Buffer.alloc(CHUNK_PREFIX_BYTES + compression.length);
    const chunkLength = BigInt(prefix.length + storedBytes);
    let at = prefix.writeUInt8(Opcode.CHUNK);
    const rest = chunkLength - BigInt(RECORD_PREFIX_BYTES);
    for (const field of [rest, messageStartTime, messageEndTime, facts.uncompressedSize])
      at = prefix.writeBigUInt64LE(field, at);
    const crc = pieces.reduce((sum, piece) => crc32(piece, sum), 0);
    at = prefix.writeUInt32LE(crc, at);
    at = prefix.writeUInt32LE(compression.length, at);
    prefix.writeBigUInt64LE(facts.compressedSize, at + prefix.write(compression, at));

    const indexOffset = this.#size + prefix.length + storedBytes;
    const messageIndexOffsets = new Map<number, bigint>();
    let [base, indexesEnd] = [0, indexOffset];
    const indexes = parts.map(({ channel, messages }) => {
      const index = messages.index(base);
      messageIndexOffsets.set(channel.id, BigInt(indexesEnd));
      [base, indexesEnd] = [base + messages.byteLength, indexesEnd + index.length];
      return index;
    });
    this.sink.append([prefix, ...(packed ? [packed] : pieces), ...indexes]);
    this.#size = indexesEnd;

    this.#out.writeChunkIndex({
      ...facts,
      chunkStartOffset,
      chunkLength,
      messageIndexOffsets,
      messageIndexLength: BigInt(indexesEnd - indexOffset),
    });
    this.#keepIndex();
    this.#chunkCount += 1;
    for (const { channel, messages } of parts)
      this.#channels.set(channel, (this.#channels.get(channel) ?? 0n) + BigInt(messages.timesNs.length));
    const { start = messageStartTime, end = messageEndTime } = this.#span ?? {};
    this.#span = {
      start: start < messageStartTime ? start : messageStartTime,
      end: end > messageEndTime ? end : messageEndTime,
    };
    const recordsOffset = indexOffset - storedBytes;
    const indexCrc = crc32(indexes[0]?.subarray(INDEX_PREFIX_BYTES) ?? '');
    return {
      recordsOffset,
      storedBytes,
      recordsBytes,
      compression: COMPRESSIONS.indexOf(compression),
      crc,
      indexCrc,
    };
  }

  /** Writes any tables, the summary and the footer. The sink stays open for reading. */
  finish(tables?: TableImage): void {
    const out = this.#out;
    if (tables) this.#attach(tables);
    out.writeDataEnd({ dataSectionCrc: 0 });
    const summaryStart = BigInt(this.#position);
    for (const channel of this.#channels.keys()) out.writeChannel(channel);
    out.writeStatistics({
      messageCount: [...this.#channels.values()].reduce((sum, count) => sum + count, 0n),
      schemaCount: 0,
      channelCount: this.#channels.size,
      attachmentCount: tables ? 1 : 0,
      metadataCount: 1,
      chunkCount: this.#chunkCount,
      messageStartTime: this.#span?.start ?? 0n,
      messageEndTime: this.#span?.end ?? 0n,
      channelMessageCounts: new Map([...this.#channels].map(([{ id }, count]) => [id, count])),
    });
    this.#flush();
    for (const piece of this.#indexes.pieces()) this.#append(piece);
    out.writeFooter({ summaryStart, summaryOffsetStart: 0n, summaryCrc: 0 });
    out.writeMagic();
    this.#flush();
  }

  get #position(): number {
    return this.#size + this.#out.length;
  }

  /** Frees what `finish` would need. */
  dispose(): void {
    this.#indexes.close();
  }

  #attach({ size, pieces }: TableImage): void {
    const [offset, prefix] = [this.#size, tablesPrefix(size)];
    let crc = crc32(prefix.subarray(RECORD_PREFIX_BYTES));
    this.#append(prefix);
    for (const piece of pieces) {
      crc = crc32(piece, crc);
      this.#append(piece);
    }
    this.#append(new Uint8Array(Uint32Array.of(crc).buffer));
    const place = { offset: BigInt(offset), length: BigInt(this.#size - offset), dataSize: BigInt(size) };
    this.#out.writeAttachmentIndex({ ...TABLES_ATTACHMENT, ...place });
    this.#keepIndex();
  }

  #append(bytes: Uint8Array): void {
    this.sink.append([bytes]);
    this.#size += bytes.length;
  }

  #flush(): void {
    this.#append(this.#out.buffer);
    this.#out.reset();
  }

  #keepIndex(): void {
    this.#indexes.append([this.#out.buffer]);
    this.#out.reset();
  }
}
