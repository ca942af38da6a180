// The compressions of MCAP chunks. The studio writes zstd; other tools also write lz4.
import zstd from '@foxglove/wasm-zstd';
import { decompressBlock } from 'lz4js';
import { LIMITS, MIB } from '#shared/base/limits.ts';

await zstd.isLoaded;

/** By their names in MCAP. */
export const COMPRESSIONS = ['', 'zstd', 'lz4'];

const FAST_LEVEL = 1;
/** It takes a fifth off JSON with many digits, at a tenth of the speed, so each thread has a ration of it. */
const THOROUGH = { level: 14, chunkBytes: 128 * 1024, bytesPerMs: 256 };
/** A larger chunk is one large frame, which a seek would have to unpack whole. */
const LARGEST_PACKED_BYTES = 8 * MIB;
const LEAST_PACKED_BYTES = 256;
/** Of a chunk of several times this size, only this much is tried at first. It has to halve. */
const SAMPLE_BYTES = 8 * 1024;

/** When the thorough level will have been paid for. */
let rationedUntilMs = 0;

function levelFor(bytes: number): number {
  const nowMs = performance.now();
  if (bytes > THOROUGH.chunkBytes || rationedUntilMs > nowMs + 500) return FAST_LEVEL;
  rationedUntilMs = Math.max(rationedUntilMs, nowMs) + bytes / THOROUGH.bytesPerMs;
  return THOROUGH.level;
}

/** The pieces as one zstd frame, if that saves enough to be worth it. */
export function compress(pieces: Uint8Array[]): Uint8Array | undefined {
  const bytes = pieces.reduce((sum, { length }) => sum + length, 0);
  const last = pieces.at(-1);
  if (!last || bytes < LEAST_PACKED_BYTES || bytes > LARGEST_PACKED_BYTES) return undefined;
  if (last.length > 4 * SAMPLE_BYTES) {
    const sample = last.subarray(last.length >>> 1).subarray(0, SAMPLE_BYTES);
    if (zstd.compress(sample, FAST_LEVEL).length > SAMPLE_BYTES / 2) return undefined;
  }
  const packed = zstd.compress(pieces.length > 1 ? Buffer.concat(pieces) : last, levelFor(bytes));
  return packed.length <= 0.9 * bytes ? packed : undefined;
}

export const compressBlock = (block: Uint8Array): Uint8Array => zstd.compress(block, FAST_LEVEL);

const LZ4_MAGIC = 0x18_4d_22_04;
const [HAS_BLOCK_CHECKSUMS, HAS_CONTENT_SIZE] = [0x10, 0x08];
const STORED_BLOCK = 2 ** 31;

/** lz4js's own frame reader misplaces block checksums, and believes any block length. */
function decompressLz4(frame: Buffer, size: number): Buffer {
  const data = Buffer.alloc(size);
  if (frame.readUInt32LE(0) !== LZ4_MAGIC) return data.subarray(0, 0);
  const flags = frame.readUInt8(4);
  let [at, filled] = [flags & HAS_CONTENT_SIZE ? 15 : 7, 0];
  for (let word; (word = frame.readUInt32LE(at)) !== 0;) {
    const block = frame.subarray(at + 4, at + 4 + (word % STORED_BLOCK));
    data.set(word >= STORED_BLOCK ? block : [], filled);
    filled =
      word >= STORED_BLOCK ? filled + block.length : decompressBlock(block, data, 0, block.length, filled);
    if (filled > size) return data.subarray(0, 0);
    at += 4 + block.length + (flags & HAS_BLOCK_CHECKSUMS ? 4 : 0);
  }
  return data.subarray(0, filled);
}

/** Throws, with the reason, unless `stored` unpacks to exactly `size` bytes. */
export function decompress(compression: string, stored: Buffer, size: number): Buffer {
  if (compression === '') return stored;
  if (!COMPRESSIONS.includes(compression)) throw new Error('its compression is neither zstd nor lz4');
  if (size > LIMITS.compressedChunkBytes)
    throw new Error(`it unpacks to more than ${LIMITS.compressedChunkBytes / MIB} MiB`);
  let data: Buffer | undefined;
  try {
    data = compression === 'zstd' ? zstd.decompress(stored, size) : decompressLz4(stored, size);
  } catch {
    // Neither library says why.
  }
  if (data?.length !== size) throw new Error(`its ${compression} data is damaged`);
  return data;
}
