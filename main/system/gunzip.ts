import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { LimitError, MIB } from '#shared/base/limits.ts';
import { messageOf } from '#shared/base/problem.ts';

/** Gzip can expand a thousandfold, so it is read in pieces of this size. */
export const GZIP_READ_BYTES = 16 * 1024;

/**
 * Unpacks piece by piece. `take` is also told how much has been read and unpacked, and stops it with a `LimitError`.
 * Resolves with what went wrong, unless all of it was unpacked.
 */
export async function gunzip(
  chunks: AsyncIterable<Buffer>,
  take: (piece: Buffer, zippedBytes: number, unzippedBytes: number) => void,
): Promise<{ isCut: boolean; detail: string } | undefined> {
  const unzipping = createGunzip({ chunkSize: MIB / 4 });
  let unzippedBytes = 0;
  // Output is taken as it comes, since a stream that fails discards what it has buffered.
  const taking = new Writable({
    highWaterMark: Number.MAX_SAFE_INTEGER,
    write(piece: Buffer, _, done) {
      try {
        take(piece, unzipping.bytesWritten, (unzippedBytes += piece.length));
        done();
      } catch (error) {
        done(error as Error);
      }
    },
  });
  try {
    await pipeline(chunks, unzipping, taking);
    return undefined;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (error instanceof LimitError) return { isCut: false, detail: error.message };
    if (code === 'Z_BUF_ERROR') return { isCut: true, detail: 'The gzip data is cut short.' };
    if (!String(code).startsWith('Z_')) throw error;
    return { isCut: false, detail: `The gzip data is damaged (${messageOf(error)}).` };
  }
}
