import { getStreamAsBuffer, MaxBufferError } from 'get-stream';

/** An HTTP body, or nothing as soon as it is longer than `maxBytes`. */
export const readWithin = (body: AsyncIterable<Uint8Array> | null, maxBytes: number) =>
  getStreamAsBuffer(body ?? new Blob([]).stream(), { maxBuffer: maxBytes }).catch((error: unknown) => {
    if (error instanceof MaxBufferError) return undefined;
    throw error;
  });
