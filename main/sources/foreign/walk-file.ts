// Indexes an MCAP file that has no usable summary, as one does whose recorder was killed.
import { MCAP_MAGIC, Opcode } from '@mcap/core';
import { LIMITS, MIB } from '#shared/base/limits.ts';
import { messageOf } from '#shared/base/problem.ts';
import { eachRecord, unpackChunk } from '../../recording/foreign-chunks.ts';
import {
  INDEX_ENTRY_BYTES,
  INDEX_PREFIX_BYTES,
  MESSAGE,
  MessageFields,
  RECORD_PREFIX_BYTES,
  recordEnd,
  viewOf,
} from '../../recording/mcap-layout.ts';
import {
  isPlausible,
  LONGEST_PREFIX_BYTES,
  readChunkPrefix,
  readLogTime,
} from '../../recording/mcap-prefix.ts';
import type { Bytes } from '../../recording/sink.ts';
import { pacer } from '../../system/time-slice.ts';
import { define, emptyIndex, isDefined, type FileIndex, type IndexedChunk } from './file-index.ts';
import { parseRecords } from './records.ts';

const {
  CHANNEL,
  CHUNK,
  DATA_END,
  HEADER,
  MESSAGE_INDEX,
  METADATA,
  SCHEMA,
}: Record<keyof typeof Opcode, number> = Opcode;
const FIRST_PRIVATE_OPCODE = 0x80;
/** Messages that are in no chunk are taken as chunks of about this size. */
const LOOSE_RUN_BYTES = MIB;
const WINDOW_BYTES = 32 * 1024;

function count(chunk: IndexedChunk, message: Buffer): void {
  const [channelId, time] = [message.readUInt16LE(MessageFields.channelId), readLogTime(message)];
  if (chunk.shares.length === 0 || time < chunk.startTime) chunk.startTime = time;
  if (chunk.shares.length === 0 || time > chunk.endTime) chunk.endTime = time;
  const share = chunk.shares.find((each) => each.channelId === channelId);
  if (share) share.count++;
  else chunk.shares.push({ channelId, count: 1, indexAt: -1 });
}

class Walk {
  readonly index = emptyIndex();
  readonly #bytes: Bytes;
  readonly #size: number;
  #window = { at: 0, bytes: Buffer.alloc(0) as Buffer };
  /** The chunk or the run of messages that the next record may add to. */
  #open: IndexedChunk | undefined;
  /** The chunks that have not been searched for the topics that they define. */
  readonly #unsearched: IndexedChunk[] = [];

  constructor(bytes: Bytes, size: number) {
    [this.#bytes, this.#size] = [bytes, size];
  }

  /** Takes in the record at a place. Returns where the next begins, or nothing at the end. */
  step(at: number): number | undefined {
    const prefix = this.#prefixAt(at);
    const opcode = prefix[0] ?? 0;
    const end = prefix.length < RECORD_PREFIX_BYTES ? Infinity : at + recordEnd(viewOf(prefix), 0);
    // Zeros are what a power cut leaves.
    const isCut = opcode === 0 || end > this.#size;
    const isSound = !isCut && (opcode === HEADER || opcode >= FIRST_PRIVATE_OPCODE || isPlausible(prefix));
    const open = this.#open;
    const goesOn = open?.isLoose
      ? opcode === MESSAGE && open.length < LOOSE_RUN_BYTES
      : opcode === MESSAGE_INDEX;
    if (open && !(isSound && goesOn)) this.#close(open, isSound);
    if (isCut) this.index.cutAt = at;
    else if (!isSound) this.index.damage.push(`It is damaged at byte ${at}, and the rest could not be read.`);
    if (!isSound || opcode === DATA_END) return undefined;

    const place = { at, length: end - at };
    if (opcode === CHUNK) {
      const { startTime, endTime } = readChunkPrefix(prefix);
      this.#open = { ...place, isLoose: false, startTime, endTime, shares: [] };
    } else if (opcode === MESSAGE) {
      const run = (this.#open ??= { ...place, isLoose: true, startTime: 0n, endTime: 0n, shares: [] });
      run.length = end - run.at;
      count(run, prefix);
    } else if (opcode === MESSAGE_INDEX) {
      const entries = (place.length - INDEX_PREFIX_BYTES) / INDEX_ENTRY_BYTES;
      const share = { channelId: prefix.readUInt16LE(RECORD_PREFIX_BYTES), count: entries, indexAt: at };
      if (entries > 0) this.#open?.shares.push(share);
    } else if (opcode === SCHEMA || opcode === CHANNEL || opcode === METADATA) {
      this.#attempt(place, (bytes) => {
        const [record] = parseRecords(bytes);
        define(this.index, record);
        if (record?.type === 'Metadata') this.index.metadata.set(record.name, place);
      });
    }
    return end;
  }

  /** A chunk is unpacked only if its indexes are not all there, or tell of a topic that is new. */
  #close(chunk: IndexedChunk, hasAllIndexes: boolean): void {
    this.#open = undefined;
    const isKnown = () => chunk.shares.every(({ channelId }) => isDefined(this.index, channelId));
    if (!chunk.isLoose && hasAllIndexes && chunk.shares.length > 0 && chunk.startTime <= chunk.endTime) {
      this.#unsearched.push(chunk);
    } else if (!chunk.isLoose) {
      chunk.shares = [];
      this.#search(chunk, (message) => count(chunk, message));
    }
    for (let earlier; !isKnown() && (earlier = this.#unsearched.pop());) this.#search(earlier);
    if (!isKnown())
      this.index.damage.push(`The messages at byte ${chunk.at} are of topics that it does not define.`);
    chunk.shares = chunk.shares.filter(({ channelId }) => isDefined(this.index, channelId));
    this.index.chunks.push(chunk);
  }

  #search(chunk: IndexedChunk, onMessage?: (message: Buffer) => void): void {
    this.#attempt(chunk, (bytes) => {
      const records = unpackChunk(bytes);
      eachRecord(records, (at, end) => {
        if (records[at] === MESSAGE) onMessage?.(records.subarray(at, end));
        else for (const record of parseRecords(records.subarray(at, end))) define(this.index, record);
      });
    });
  }

  #attempt({ at, length }: { at: number; length: number }, use: (bytes: Buffer) => void): void {
    const bytes = this.#bytes.read(at, Math.min(length, LIMITS.chunkBytes));
    try {
      use(bytes);
    } catch (error) {
      this.index.damage.push(`The record at byte ${at} could not be read: ${messageOf(error)}.`);
    }
  }

  #prefixAt(at: number): Buffer {
    const end = Math.min(this.#size, at + LONGEST_PREFIX_BYTES);
    if (end > this.#window.at + this.#window.bytes.length)
      this.#window = { at, bytes: this.#bytes.read(at, Math.min(WINDOW_BYTES, this.#size - at)) };
    return this.#window.bytes.subarray(at - this.#window.at, end - this.#window.at);
  }
}

export async function walkFile(bytes: Bytes, size: number, signal: AbortSignal): Promise<FileIndex> {
  const [walk, pace] = [new Walk(bytes, size), pacer(signal)];
  for (let at: number | undefined = MCAP_MAGIC.length; at !== undefined; at = walk.step(at))
    if (pace.isDue()) await pace.rest();
  return walk.index;
}
