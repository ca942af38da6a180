// Records packed into one buffer, which moves between threads without a copy.
import type { Entry } from '#shared/data/records.ts';
import { encodeEntry, type Encoding, type RawRecord, type Space } from './entry-codec.ts';
import { viewOf } from './mcap-layout.ts';

/** Each record is its time (f64), its length (u32) and whether it is JSON (u8), then its bytes. */
const PREFIX_BYTES = 13;
const MARGIN_BYTES = 8 * 1024;
const MAX_SPARES = 8;
const LARGEST_SPARE_BYTES = 16 * 1024 * 1024;
/** In a flood each batch is as long as the one before, so it is given up to this much at once. */
const LARGEST_EXPECTED_BYTES = 512 * 1024;

export class BatchBuilder implements Space {
  buffer = Buffer.alloc(0);
  readonly #spares: ArrayBuffer[] = [];
  #length = 0;
  #lastLength = 0;
  #timeNs = 0;

  get byteLength(): number {
    return this.#length;
  }

  add(timeNs: number, entry: Entry): void {
    this.#timeNs = timeNs;
    encodeEntry(entry, this);
  }

  reserve(encoding: Encoding, bytes: number): number {
    const at = this.#length;
    const end = at + PREFIX_BYTES + bytes;
    if (end > this.buffer.length) this.#grow(end);
    this.buffer.writeDoubleLE(this.#timeNs, at);
    this.buffer.writeUInt32LE(bytes, at + 8);
    this.buffer[at + 12] = Number(encoding === 'json');
    this.#length = end;
    return at + PREFIX_BYTES;
  }

  /** Hands over what has been added, in memory of its own, and starts again. */
  take(): Uint8Array<ArrayBuffer> {
    const batch = new Uint8Array(this.buffer.buffer, 0, this.#length);
    [this.buffer, this.#lastLength, this.#length] = [Buffer.alloc(0), this.#length, 0];
    return batch;
  }

  /** Takes back the memory of a batch that has been stored. Fresh memory costs more than filling it does. */
  recycle({ buffer }: Uint8Array<ArrayBuffer>): void {
    if (buffer.byteLength > LARGEST_SPARE_BYTES) return;
    if (this.#spares.push(buffer) > MAX_SPARES) this.#spares.shift();
  }

  #grow(bytes: number): void {
    const wanted = Math.max(bytes, Math.min(this.#lastLength, LARGEST_EXPECTED_BYTES));
    const at = this.#spares.findIndex(({ byteLength }) => byteLength >= wanted);
    const [spare] = at < 0 ? [] : this.#spares.splice(at, 1);
    const grown = spare
      ? Buffer.from(spare)
      : Buffer.allocUnsafeSlow(Math.max(wanted + MARGIN_BYTES, this.buffer.length * 2));
    this.buffer.copy(grown, 0, 0, this.#length);
    this.buffer = grown;
  }
}

export function readBatch(batch: Uint8Array, take: (record: Omit<RawRecord, 'topic'>) => void): void {
  const { buffer, byteOffset } = batch;
  const view = viewOf(batch);
  for (let at = 0; at < batch.length;) {
    const length = view.getUint32(at + 8, true);
    take({
      timeNs: view.getFloat64(at, true),
      encoding: batch[at + 12] ? 'json' : 'awp-studio.frame',
      bytes: Buffer.from(buffer, byteOffset + at + PREFIX_BYTES, length),
    });
    at += PREFIX_BYTES + length;
  }
}
