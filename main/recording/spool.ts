import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { MIB } from '#shared/base/limits.ts';
import { readJoined, scratchSink, type BytesHandle, type Sink } from './sink.ts';

const HELD_BYTES = MIB;

/**
 * Bytes that are only needed while a source is open. They go to a scratch file in `folder` once they are many, and stay
 * in memory if there is no folder or its disk fails.
 */
export class Spool implements Sink {
  #folder: string | undefined;
  #file: Sink | undefined;
  #writtenBytes = 0;
  #held = Buffer.alloc(0);
  #heldBytes = 0;

  constructor(folder?: string) {
    this.#folder = folder;
  }

  get size(): number {
    return this.#writtenBytes + this.#heldBytes;
  }

  append(pieces: Uint8Array[]): void {
    for (const piece of pieces) {
      const end = this.#heldBytes + piece.length;
      if (end > this.#held.length) this.#held = Buffer.concat([this.#inMemory], 2 * end);
      this.#held.set(piece, this.#heldBytes);
      this.#heldBytes = end;
    }
    if (this.#folder !== undefined && this.#heldBytes >= HELD_BYTES) this.#write(this.#folder);
  }

  sync(): void {
    // Nothing here outlasts the process.
  }

  read(offset: number, length: number): Buffer {
    return readJoined(this.#file, { at: this.#writtenBytes, bytes: this.#inMemory }, offset, length);
  }

  /** All that it holds. */
  *pieces(): Generator<Buffer> {
    for (let at = 0; at < this.size; at += HELD_BYTES)
      yield this.read(at, Math.min(HELD_BYTES, this.size - at));
  }

  share(): BytesHandle {
    const tail = { at: this.#writtenBytes, bytes: new Uint8Array(this.#inMemory) };
    return { ...this.#file?.share(), tail };
  }

  close(): void {
    this.#file?.close();
    [this.#file, this.#folder, this.#held, this.#heldBytes] = [undefined, undefined, Buffer.alloc(0), 0];
  }

  get #inMemory(): Buffer {
    return this.#held.subarray(0, this.#heldBytes);
  }

  #write(folder: string): void {
    try {
      (this.#file ??= scratchSink(join(folder, `${randomUUID()}.tmp`))).append([this.#inMemory]);
    } catch {
      this.#folder = undefined;
      return;
    }
    // What was read from the old buffer stays valid.
    [this.#writtenBytes, this.#held, this.#heldBytes] = [this.size, Buffer.alloc(0), 0];
  }
}
