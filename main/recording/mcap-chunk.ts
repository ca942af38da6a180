import { isDeepStrictEqual } from 'node:util';
import { crc32 } from 'node:zlib';
import { Opcode, type Channel } from '@mcap/core';
import type { StudioRecord } from '#shared/data/records.ts';
import { decodeRecord, isEncoding, type Encoding } from './entry-codec.ts';
import {
  INDEX_ENTRY_BYTES,
  INDEX_PREFIX_BYTES,
  MESSAGE_PREFIX_BYTES,
  readChunkIndex,
  RECORD_PREFIX_BYTES,
  viewOf,
  type ChunkIndex,
  type Epoch,
} from './mcap-layout.ts';
import type { Bytes } from './sink.ts';
import type { FoundChunk } from './mcap-scan.ts';

export interface CheckedChunk {
  topic: string;
  encoding: Encoding;
  records: StudioRecord[];
  index: ChunkIndex;
  /** How many records of its topic were written before it. */
  sequence: number;
  /** Whether the file's own index of it, which no checksum covers, is there and right. */
  isIndexStored: boolean;
}

interface ChunkFile {
  bytes: Bytes;
  size: number;
  epoch: Epoch;
  channels: Map<number, Channel>;
}

const isWellFormed = (record: StudioRecord) =>
  record.kind === 'message'
    ? typeof record.text === 'string'
    : record.kind === 'frame' || typeof record.event === 'string';

/** Reads a chunk of a recording. Throws, with the reason, if it cannot be trusted. */
export function checkChunk({ bytes, size, epoch, channels }: ChunkFile, found: FoundChunk): CheckedChunk {
  const { recordsOffset, indexOffset, crc, startNs } = found;
  const data = bytes.read(recordsOffset, indexOffset - recordsOffset);
  if (crc32(data) !== crc) throw new Error('its checksum is wrong');
  const channel = channels.get(data.readUInt16LE(RECORD_PREFIX_BYTES));
  const encoding = channel?.messageEncoding;
  if (!channel || !isEncoding(encoding)) throw new Error('its topic is unknown');

  const records: StudioRecord[] = [];
  const offsets = [0];
  const view = viewOf(data);
  for (let at = 0; at < data.length;) {
    const end =
      at + RECORD_PREFIX_BYTES + view.getUint32(at + 1, true) + 2 ** 32 * view.getUint32(at + 5, true);
    const timeNs = epoch.read(view, at + RECORD_PREFIX_BYTES + 6);
    const isOurs =
      data[at] === Opcode.MESSAGE && view.getUint16(at + RECORD_PREFIX_BYTES, true) === channel.id;
    const isInOrder =
      timeNs > (records.at(-1)?.timeNs ?? Math.max(0, startNs) - 1) && Number.isSafeInteger(timeNs);
    if (!isOurs || !isInOrder || end > data.length)
      throw new Error('it is not laid out as the studio writes');
    const record = decodeRecord({ encoding, timeNs, bytes: data.subarray(at + MESSAGE_PREFIX_BYTES, end) });
    if (!isWellFormed(record)) throw new Error('it holds a record of an unknown kind');
    records.push(record);
    offsets.push((at = end));
  }

  const index = {
    timesNs: new Float64Array(records.map(({ timeNs }) => timeNs)),
    offsets: new Uint32Array(offsets),
  };
  const [entriesAt, entriesBytes] = [indexOffset + INDEX_PREFIX_BYTES, records.length * INDEX_ENTRY_BYTES];
  const isIndexStored =
    entriesAt + entriesBytes <= size &&
    isDeepStrictEqual(index, readChunkIndex(bytes.read(entriesAt, entriesBytes), data.length, epoch));
  if (index.timesNs[0] !== startNs) throw new Error('its start is not that of its first record');
  const sequence = view.getUint32(RECORD_PREFIX_BYTES + 2, true);
  return { topic: channel.topic, encoding, records, index, sequence, isIndexStored };
}
