import { crc32 } from 'node:zlib';
import { McapRecordBuilder, Opcode, type Channel } from '@mcap/core';
import { PRODUCT } from '#shared/base/product.ts';
import type { ChunkBuilder } from './chunk-builder.ts';
import { compress, COMPRESSIONS } from './compression.ts';
import { CHUNK_PREFIX_BYTES, RECORD_PREFIX_BYTES, type ChunkPlace } from './mcap-layout.ts';
import { toMetadata, type RecordingHeader } from './recording-header.ts';
import type { Sink } from './sink.ts';

/** One MCAP file. Each chunk is whole once written, so a file that was never finished can still be read. */
export class Segment {
  readonly sink: Sink;
  readonly #epochNs: bigint;
  readonly #out = new McapRecordBuilder();
  readonly #chunkIndexes = new McapRecordBuilder();
  readonly #metadataIndex = new McapRecordBuilder();
  readonly #channels = new Map<Channel, bigint>();
  #chunkCount = 0;
  #span: { start: bigint; end: bigint } | undefined;
  #size = 0;

  constructor(sink: Sink, header: RecordingHeader) {
    this.sink = sink;
    this.#epochNs = header.epochNs;
    this.#out.writeMagic();
    this.#out.writeHeader({ profile: PRODUCT.name, library: `${PRODUCT.name} ${PRODUCT.version}` });
    const offset = BigInt(this.#position);
    const length = this.#out.writeMetadata(toMetadata(header));
    this.#metadataIndex.writeMetadataIndex({ name: PRODUCT.name, offset, length });
    this.#flush();
  }

  get size(): number {
    return this.#size;
  }

  /** Writes a chunk that holds messages of one channel only. */
  writeChunk(channel: Channel, chunk: ChunkBuilder, mayCompress: boolean): ChunkPlace {
    if (!this.#channels.has(channel)) {
      this.#out.writeChannel(channel);
      this.#flush();
    }
    const { pieces, timesNs, offsets } = chunk;
    const recordsBytes = offsets.at(-1) ?? 0;
    const packed = mayCompress ? compress(pieces) : undefined;
    const [compression, storedBytes] = packed ? ['zstd', packed.length] : ['', recordsBytes];
    const messageStartTime = this.#epochNs + BigInt(timesNs[0] ?? 0);
    const messageEndTime = this.#epochNs + BigInt(timesNs.at(-1) ?? 0);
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
    at = prefix.writeUInt32LE(
      pieces.reduce((crc, piece) => crc32(piece, crc), 0),
      at,
    );
    at = prefix.writeUInt32LE(compression.length, at);
    prefix.writeBigUInt64LE(facts.compressedSize, at + prefix.write(compression, at));

    const index = chunk.index();
    const indexOffset = this.#size + prefix.length + storedBytes;
    const messageIndexLength = BigInt(index.length);
    this.sink.append([prefix, ...(packed ? [packed] : pieces), index]);
    this.#size = indexOffset + index.length;

    this.#chunkIndexes.writeChunkIndex({
      ...facts,
      chunkStartOffset,
      chunkLength,
      messageIndexOffsets: new Map([[channel.id, BigInt(indexOffset)]]),
      messageIndexLength,
    });
    this.#chunkCount += 1;
    this.#channels.set(channel, (this.#channels.get(channel) ?? 0n) + BigInt(timesNs.length));
    const { start = messageStartTime, end = messageEndTime } = this.#span ?? {};
    this.#span = {
      start: start < messageStartTime ? start : messageStartTime,
      end: end > messageEndTime ? end : messageEndTime,
    };
    const recordsOffset = indexOffset - storedBytes;
    return { recordsOffset, storedBytes, recordsBytes, compression: COMPRESSIONS.indexOf(compression) };
  }

  /** Writes the summary and the footer. The sink stays open for reading. */
  finish(): void {
    const out = this.#out;
    out.writeDataEnd({ dataSectionCrc: 0 });
    const summaryStart = BigInt(this.#position);
    for (const channel of this.#channels.keys()) out.writeChannel(channel);
    out.writeStatistics({
      messageCount: [...this.#channels.values()].reduce((sum, count) => sum + count, 0n),
      schemaCount: 0,
      channelCount: this.#channels.size,
      attachmentCount: 0,
      metadataCount: 1,
      chunkCount: this.#chunkCount,
      messageStartTime: this.#span?.start ?? 0n,
      messageEndTime: this.#span?.end ?? 0n,
      channelMessageCounts: new Map([...this.#channels].map(([{ id }, count]) => [id, count])),
    });
    this.#flush();
    this.#flush(this.#metadataIndex);
    this.#flush(this.#chunkIndexes);
    out.writeFooter({ summaryStart, summaryOffsetStart: 0n, summaryCrc: 0 });
    out.writeMagic();
    this.#flush();
  }

  get #position(): number {
    return this.#size + this.#out.length;
  }

  #flush(builder = this.#out): void {
    this.sink.append([builder.buffer]);
    this.#size += builder.length;
    builder.reset();
  }
}
