// The few offsets of MCAP that let one message be read without the rest of its chunk.

/** Every record begins with its opcode and its length. */
export const RECORD_PREFIX_BYTES = 9;
/** What precedes a message's data, and what precedes the entries of a message index. */
export const MESSAGE_PREFIX_BYTES = 31;
export const INDEX_PREFIX_BYTES = 15;
export const INDEX_ENTRY_BYTES = 16;

/** The times of a chunk's records, and where each begins; one more offset marks the end. */
export interface ChunkIndex {
  timesNs: ArrayLike<number>;
  offsets: ArrayLike<number>;
}

/** Reads the entries of a message index. */
export function readChunkIndex(entries: Buffer, recordsBytes: number, epochNs: bigint): ChunkIndex {
  const count = Math.floor(entries.length / INDEX_ENTRY_BYTES);
  const [timesNs, offsets] = [new Float64Array(count), new Uint32Array(count + 1)];
  for (let entry = 0; entry < count; entry++) {
    timesNs[entry] = Number(entries.readBigUInt64LE(entry * INDEX_ENTRY_BYTES) - epochNs);
    offsets[entry] = entries.readUInt32LE(entry * INDEX_ENTRY_BYTES + 8);
  }
  offsets[count] = recordsBytes;
  return { timesNs, offsets };
}
