import { crc32 } from 'node:zlib';
import { MCAP_MAGIC, Opcode, type ChunkIndex } from '@mcap/core';
import { MIB } from '#shared/base/limits.ts';
import { INDEX_ENTRY_BYTES, INDEX_PREFIX_BYTES, RECORD_PREFIX_BYTES } from '../../recording/mcap-layout.ts';
import type { Bytes } from '../../recording/sink.ts';
import { define, emptyIndex, isDefined, type FileIndex, type IndexedChunk } from './file-index.ts';
import { parseRecords } from './records.ts';

const [FOOTER_BYTES, CRC_BYTES] = [29, 4];
const MAX_SUMMARY_BYTES = 512 * MIB;

/** The message indexes follow one another, so their places give their lengths, and those their counts. */
function toChunk(entry: ChunkIndex): IndexedChunk {
  const [at, length] = [Number(entry.chunkStartOffset), Number(entry.chunkLength)];
  const places = Array.from(entry.messageIndexOffsets, ([channelId, offset]) => ({
    channelId,
    indexAt: Number(offset),
  }));
  const shares = places
    .sort((a, b) => a.indexAt - b.indexAt)
    .map(({ channelId, indexAt }, number) => {
      const end = places[number + 1]?.indexAt ?? at + length + Number(entry.messageIndexLength);
      return { channelId, indexAt, count: (end - indexAt - INDEX_PREFIX_BYTES) / INDEX_ENTRY_BYTES };
    })
    .filter(({ count }) => count !== 0);
  return {
    at,
    length,
    isLoose: false,
    startTime: entry.messageStartTime,
    endTime: entry.messageEndTime,
    shares,
  };
}

function parseSummary(summary: Buffer, summaryAt: number): FileIndex | undefined {
  const index = emptyIndex();
  let [stated, isIndexed] = [undefined as bigint | undefined, true];
  for (const record of parseRecords(summary)) {
    define(index, record);
    if (record.type === 'Statistics') stated = record.messageCount;
    if (record.type === 'MetadataIndex')
      index.metadata.set(record.name, { at: Number(record.offset), length: Number(record.length) });
    if (record.type !== 'ChunkIndex') continue;
    isIndexed &&= record.messageIndexOffsets.size > 0 || stated !== undefined;
    index.chunks.push(toChunk(record));
  }
  const isSound = ({ at, length, startTime, endTime, shares }: IndexedChunk) =>
    shares.every(
      ({ channelId, count, indexAt }) =>
        startTime <= endTime &&
        isDefined(index, channelId) &&
        Number.isInteger(count) &&
        count > 0 &&
        indexAt >= at + length &&
        indexAt + INDEX_PREFIX_BYTES + count * INDEX_ENTRY_BYTES <= summaryAt,
    );
  const counted = index.chunks.flatMap(({ shares }) => shares).reduce((sum, { count }) => sum + count, 0);
  const isWhole = stated === undefined ? isIndexed && counted > 0 : counted === Number(stated);
  return isWhole && index.chunks.every(isSound) ? index : undefined;
}

/** A file's index from its summary. Nothing if it has none, or that does not account for every message. */
export function readSummary(bytes: Bytes, size: number): FileIndex | undefined {
  const footerAt = size - MCAP_MAGIC.length - FOOTER_BYTES;
  if (footerAt <= 0) return undefined;
  const ending = bytes.read(footerAt, size - footerAt);
  if (
    ending[0] !== (Opcode.FOOTER as number) ||
    !ending.subarray(FOOTER_BYTES).equals(Buffer.from(MCAP_MAGIC))
  )
    return undefined;
  const summaryAt = Number(ending.readBigUInt64LE(RECORD_PREFIX_BYTES));
  if (summaryAt === 0 || summaryAt > footerAt || footerAt - summaryAt > MAX_SUMMARY_BYTES) return undefined;
  const summary = bytes.read(summaryAt, footerAt - summaryAt);
  const crcAt = FOOTER_BYTES - CRC_BYTES;
  const crc = ending.readUInt32LE(crcAt);
  if (crc !== 0 && crc !== crc32(ending.subarray(0, crcAt), crc32(summary))) return undefined;
  try {
    return parseSummary(summary, summaryAt);
  } catch {
    // A walk through the file finds what the summary would have said.
    return undefined;
  }
}
