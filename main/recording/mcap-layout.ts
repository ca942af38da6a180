// The few offsets of MCAP that let one message be read without the rest of its chunk.
import { Opcode } from '@mcap/core';

/** Every record begins with its opcode and its length. */
export const RECORD_PREFIX_BYTES = 9;
/** A chunk's own fields, but for the name of its compression: two times, a size, a CRC, and the stored size. */
export const CHUNK_PREFIX_BYTES = RECORD_PREFIX_BYTES + 40;
/** What precedes a message's data, and what precedes the entries of a message index. */
export const MESSAGE_PREFIX_BYTES = 31;
export const INDEX_PREFIX_BYTES = 15;
export const INDEX_ENTRY_BYTES = 16;

export const MESSAGE: number = Opcode.MESSAGE;
/** Where these are in a message record. */
export const MessageFields = { channelId: 9, sequence: 11, logTime: 15, publishTime: 23 } as const;

/** The fields of a whole message record. */
export const messageFields = (record: Buffer) => ({
  sequence: record.readUInt32LE(MessageFields.sequence),
  logTime: record.readBigUInt64LE(MessageFields.logTime),
  publishTime: record.readBigUInt64LE(MessageFields.publishTime),
  data: record.subarray(MESSAGE_PREFIX_BYTES),
});

/** Where a chunk's records are in its segment. */
export interface ChunkPlace {
  recordsOffset: number;
  /** The length of the records as they are stored, and once unpacked. */
  storedBytes: number;
  recordsBytes: number;
  /** Its number in `COMPRESSIONS`. */
  compression: number;
  /** The CRC-32 of the unpacked records, or 0 if it has none. */
  crc: number;
}

/** A chunk that the studio has written. MCAP gives a message index no checksum, so the tables do. */
export interface WrittenChunk extends ChunkPlace {
  indexCrc: number;
}

/** The times of a topic's records in a chunk, and where each begins; one more offset is at or past the end. */
export interface ChunkIndex {
  timesNs: ArrayLike<number>;
  offsets: ArrayLike<number>;
}

const TWO_TO_32 = 2 ** 32;

/** Converts between a source's times and MCAP's 64-bit ones, in halves, since a bigint for each message is slow. */
export class Epoch {
  readonly #high: number;
  readonly #low: number;

  constructor(epochNs: bigint) {
    this.#high = Number(epochNs >> 32n);
    this.#low = Number(BigInt.asUintN(32, epochNs));
  }

  write(view: DataView, at: number, timeNs: number): void {
    const high = Math.floor(timeNs / TWO_TO_32);
    const low = timeNs - high * TWO_TO_32 + this.#low;
    view.setUint32(at, low, true);
    view.setUint32(at + 4, this.#high + high + Number(low >= TWO_TO_32), true);
  }

  read(view: DataView, at: number): number {
    return (view.getUint32(at + 4, true) - this.#high) * TWO_TO_32 + (view.getUint32(at, true) - this.#low);
  }
}

export const viewOf = ({ buffer, byteOffset, length }: Uint8Array) =>
  new DataView(buffer, byteOffset, length);

/** Where the record that begins at `at` ends. */
export const recordEnd = (view: DataView, at: number) =>
  at + RECORD_PREFIX_BYTES + view.getUint32(at + 1, true) + TWO_TO_32 * view.getUint32(at + 5, true);

/** Reads the entries of a message index. */
export function readChunkIndex(entries: Uint8Array, recordsBytes: number, epoch: Epoch): ChunkIndex {
  const view = viewOf(entries);
  const count = Math.floor(entries.length / INDEX_ENTRY_BYTES);
  const [timesNs, offsets] = [new Float64Array(count), new Uint32Array(count + 1)];
  for (let entry = 0; entry < count; entry++) {
    timesNs[entry] = epoch.read(view, entry * INDEX_ENTRY_BYTES);
    offsets[entry] = view.getUint32(entry * INDEX_ENTRY_BYTES + 8, true);
  }
  offsets[count] = recordsBytes;
  return { timesNs, offsets };
}
