import { isDeepStrictEqual } from 'node:util';
import { crc32 } from 'node:zlib';
import type { Channel } from '@mcap/core';
import type { StudioRecord } from '#shared/data/records.ts';
import { decodeRecord, isEncoding, type Encoding } from './entry-codec.ts';
import {
  INDEX_ENTRY_BYTES,
  INDEX_PREFIX_BYTES,
  MESSAGE,
  MESSAGE_PREFIX_BYTES,
  MessageFields,
  readChunkIndex,
  recordEnd,
  viewOf,
  type Epoch,
} from './mcap-layout.ts';
import type { FoundChunk, McapScan } from './mcap-scan.ts';
import type { Bytes } from './sink.ts';

/** The records of one topic in a chunk. */
export interface TopicRun {
  topic: string;
  encoding: Encoding;
  channelId: number;
  records: StudioRecord[];
  /** For each record, how many of its topic were written before it. */
  sequences: number[];
  offsets: number[];
  /** Whether it is all of the chunk, and the file's own index of it, which no checksum covers, is there and right. */
  hasIndex: boolean;
}

interface ChunkFile {
  bytes: Bytes;
  size: number;
  epoch: Epoch;
  scan: McapScan;
}

const isWellFormed = (record: StudioRecord) =>
  record.kind === 'message'
    ? typeof record.text === 'string'
    : record.kind === 'frame' || typeof record.event === 'string';

function emptyRun(channel: Channel | undefined): TopicRun {
  const encoding = channel?.messageEncoding;
  if (!channel || !isEncoding(encoding)) throw new Error('its topic is unknown');
  const { topic, id: channelId } = channel;
  return { topic, encoding, channelId, records: [], sequences: [], offsets: [], hasIndex: false };
}

function isIndexed(
  { bytes, size, epoch }: ChunkFile,
  chunk: FoundChunk,
  { records, offsets }: TopicRun,
): boolean {
  const at = chunk.recordsOffset + chunk.storedBytes + INDEX_PREFIX_BYTES;
  const length = records.length * INDEX_ENTRY_BYTES;
  const index = {
    timesNs: new Float64Array(records.map(({ timeNs }) => timeNs)),
    offsets: new Uint32Array([...offsets, chunk.recordsBytes]),
  };
  return (
    at + length <= size &&
    isDeepStrictEqual(index, readChunkIndex(bytes.read(at, length), chunk.recordsBytes, epoch))
  );
}

/** Reads the records of a chunk from `fromNs` on. Throws, with the reason, if it cannot be trusted. */
export function checkChunk(file: ChunkFile, chunk: FoundChunk, fromNs: number): TopicRun[] {
  const data = file.scan.recordsOf(chunk);
  if (chunk.crc !== 0 && crc32(data) !== chunk.crc) throw new Error('its checksum is wrong');

  const runs = new Map<number, TopicRun>();
  const view = viewOf(data);
  let firstNs = Infinity;
  for (let at = 0, end; at < data.length; at = end) {
    end = recordEnd(view, at);
    if (end > data.length) throw new Error('a record runs past its end');
    if (data[at] !== MESSAGE) {
      file.scan.define(data.subarray(at, end));
      continue;
    }
    const channelId = view.getUint16(at + MessageFields.channelId, true);
    const timeNs = file.epoch.read(view, at + MessageFields.logTime);
    let run = runs.get(channelId);
    if (!run) runs.set(channelId, (run = emptyRun(file.scan.channel(channelId))));
    if (timeNs <= (run.records.at(-1)?.timeNs ?? -1) || !Number.isSafeInteger(timeNs))
      throw new Error('its records are out of order');
    if (timeNs < firstNs) firstNs = timeNs;
    if (timeNs < fromNs) continue;
    const bytes = data.subarray(at + MESSAGE_PREFIX_BYTES, end);
    const record = decodeRecord({ encoding: run.encoding, timeNs, bytes });
    if (!isWellFormed(record)) throw new Error('it holds a record of an unknown kind');
    run.records.push(record);
    run.sequences.push(view.getUint32(at + MessageFields.sequence, true));
    run.offsets.push(at);
  }
  if (firstNs !== Infinity && firstNs !== chunk.startNs)
    throw new Error('its start is not that of its first record');

  const filled = [...runs.values()].filter(({ records }) => records.length > 0);
  const [only] = filled;
  if (only && runs.size === 1) only.hasIndex = isIndexed(file, chunk, only);
  return filled;
}
