// A gzip stream cannot be read from its middle, so a gzipped recording is unpacked into a scratch file first.
import { constants, gunzipSync } from 'node:zlib';
import { LimitError, LIMITS } from '#shared/base/limits.ts';
import { scratchSink, type Bytes } from '../../recording/sink.ts';
import { gunzip } from '../../system/gunzip.ts';

export interface Unpacked {
  bytes: Bytes;
  size: number;
  /** Why not all of it is here, unless it was only cut, which the recording shows by itself. */
  damage?: string;
}

/** What the first bytes of a gzip stream unpack to, if anything. */
export function unzipHead(head: Buffer): Buffer {
  try {
    return gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return Buffer.alloc(0);
  }
}

export async function unpack(chunks: AsyncIterable<Buffer>, scratchPath: string): Promise<Unpacked> {
  const bytes = scratchSink(scratchPath);
  let size = 0;
  try {
    const fault = await gunzip(chunks, (piece, zippedBytes, unzippedBytes) => {
      if (unzippedBytes > Math.max(LIMITS.gzipBombBytes, LIMITS.gzipRatio * zippedBytes))
        throw new LimitError(
          `Reading stopped: the gzip data expands more than ${LIMITS.gzipRatio} times. Unpack it to read the rest.`,
        );
      bytes.append([piece]);
      size = unzippedBytes;
    });
    return { bytes, size, damage: fault?.isCut ? undefined : fault?.detail };
  } catch (error) {
    bytes.close();
    throw error;
  }
}
