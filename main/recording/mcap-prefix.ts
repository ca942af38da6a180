// What the first bytes of an MCAP record say. No checksum covers them, and a cut may leave only some.
import { Opcode } from '@mcap/core';
import { LIMITS } from '#shared/base/limits.ts';
import { COMPRESSIONS } from './compression.ts';
import {
  CHUNK_PREFIX_BYTES,
  INDEX_ENTRY_BYTES,
  INDEX_PREFIX_BYTES,
  MESSAGE_PREFIX_BYTES,
  MessageFields,
  RECORD_PREFIX_BYTES,
  recordEnd,
  viewOf,
} from './mcap-layout.ts';

const ChunkFields = { startTime: 9, endTime: 17, recordsBytes: 25, crc: 33, compression: 37 } as const;
const LONGEST_NAME_BYTES = 16;
export const LONGEST_PREFIX_BYTES = CHUNK_PREFIX_BYTES + LONGEST_NAME_BYTES;

const sizeAt = (prefix: Buffer, at: number) =>
  at + 8 <= prefix.length ? Number(prefix.readBigUInt64LE(at)) : undefined;

/** A chunk gives its size twice besides its own length. One of them has to agree with that. */
function isPlausibleChunk(prefix: Buffer, bytes: number): boolean {
  if (bytes < CHUNK_PREFIX_BYTES || bytes > CHUNK_PREFIX_BYTES + LIMITS.chunkBytes) return false;
  if (sizeAt(prefix, ChunkFields.recordsBytes) === bytes - CHUNK_PREFIX_BYTES) return true;
  const nameBytes = prefix[ChunkFields.compression] ?? 0;
  const storedBytes = sizeAt(prefix, CHUNK_PREFIX_BYTES + nameBytes - 8);
  if (storedBytes === undefined) return prefix.length < LONGEST_PREFIX_BYTES;
  return storedBytes === bytes - CHUNK_PREFIX_BYTES - nameBytes;
}

const isSmall = (_: Buffer, bytes: number) => bytes <= 16 * 1024 * 1024;

/** What may stand between the header and the summary. */
const PLAUSIBLE: Partial<Record<number, (prefix: Buffer, bytes: number) => boolean>> = {
  [Opcode.SCHEMA]: isSmall,
  [Opcode.CHANNEL]: isSmall,
  [Opcode.METADATA]: isSmall,
  [Opcode.ATTACHMENT]: () => true,
  [Opcode.CHUNK]: isPlausibleChunk,
  [Opcode.MESSAGE]: (_, bytes) => bytes >= MESSAGE_PREFIX_BYTES && bytes <= LIMITS.chunkBytes,
  [Opcode.MESSAGE_INDEX](prefix, bytes) {
    if (prefix.length < INDEX_PREFIX_BYTES) return true;
    const entriesBytes = prefix.readUInt32LE(INDEX_PREFIX_BYTES - 4);
    return bytes === INDEX_PREFIX_BYTES + entriesBytes && entriesBytes % INDEX_ENTRY_BYTES === 0;
  },
  [Opcode.DATA_END]: (_, bytes) => bytes === RECORD_PREFIX_BYTES + 4,
};

/** Whether a writer could have begun a record so, as far as the prefix goes. */
export const isPlausible = (prefix: Buffer): boolean =>
  PLAUSIBLE[prefix[0] ?? 0]?.(prefix, recordEnd(viewOf(prefix), 0)) ?? false;

export const readLogTime = (prefix: Buffer): bigint => prefix.readBigUInt64LE(MessageFields.logTime);

/** Of a plausible chunk that is wholly in the file. An unknown compression is −1. */
export function readChunkPrefix(prefix: Buffer) {
  const bytes = recordEnd(viewOf(prefix), 0);
  const nameAt = ChunkFields.compression + 4;
  const name = prefix.toString('latin1', nameAt, nameAt + prefix.readUInt32LE(ChunkFields.compression));
  const prefixBytes = Math.min(bytes, CHUNK_PREFIX_BYTES + name.length);
  const storedBytes = bytes - prefixBytes;
  return {
    startTime: prefix.readBigUInt64LE(ChunkFields.startTime),
    endTime: prefix.readBigUInt64LE(ChunkFields.endTime),
    crc: prefix.readUInt32LE(ChunkFields.crc),
    compression: COMPRESSIONS.indexOf(name),
    prefixBytes,
    storedBytes,
    recordsBytes: name === '' ? storedBytes : (sizeAt(prefix, ChunkFields.recordsBytes) ?? 0),
  };
}
