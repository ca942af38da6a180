// Records packed into one buffer, which moves between threads without a copy.
import type { Entry } from '#shared/records.ts';
import { encodeEntry, type RawRecord } from './entry-codec.ts';
import { viewOf } from './mcap-layout.ts';

/** Each record is its time (f64), its length (u32) and whether it is JSON (u8), then its bytes. */
const PREFIX_BYTES = 13;
const INITIAL_BYTES = 32 * 1024;

export class BatchBuilder {
  #buffer = Buffer.alloc(0);
  #length = 0;

  get byteLength(): number {
    return this.#length;
  }

  add(timeNs: number, entry: Entry): void {
    encodeEntry(entry, (encoding, bytes) => {
      const start = this.#length + PREFIX_BYTES;
      this.#reserve(start + bytes);
      this.#buffer.writeDoubleLE(timeNs, this.#length);
      this.#buffer.writeUInt32LE(bytes, this.#length + 8);
      this.#buffer.writeUInt8(Number(encoding === 'json'), this.#length + 12);
      this.#length = start + bytes;
      return this.#buffer.subarray(start, this.#length);
    });
  }

  /** Hands over what has been added, in memory of its own, and starts again. */
  take(): Uint8Array<ArrayBuffer> {
    const batch = new Uint8Array(this.#buffer.buffer, 0, this.#length);
    this.#buffer = Buffer.alloc(0);
    this.#length = 0;
    return batch;
  }

  #reserve(bytes: number): void {
    if (bytes <= this.#buffer.length) return;
    const grown = Buffer.allocUnsafeSlow(Math.max(bytes, INITIAL_BYTES, this.#buffer.length * 2));
    this.#buffer.copy(grown, 0, 0, this.#length);
    this.#buffer = grown;
  }
}

export function readBatch(batch: Uint8Array, take: (record: Omit<RawRecord, 'topic'>) => void): void {
  const view = viewOf(batch);
  for (let at = 0; at < batch.length;) {
    const length = view.getUint32(at + 8, true);
    take({
      timeNs: view.getFloat64(at, true),
      encoding: batch[at + 12] ? 'json' : 'awp-studio.frame',
      bytes: Buffer.from(batch.buffer, batch.byteOffset + at + PREFIX_BYTES, length),
    });
    at += PREFIX_BYTES + length;
  }
}
