// MCAP's own builder makes several bigints for each message, which costs more than folding it.
import { Opcode } from '@mcap/core';
import {
  INDEX_ENTRY_BYTES,
  INDEX_PREFIX_BYTES,
  MESSAGE_PREFIX_BYTES,
  MessageFields,
  RECORD_PREFIX_BYTES,
  type ChunkIndex,
  type Epoch,
} from './mcap-layout.ts';

const CHUNK_BYTES = 1024 * 1024;
/** A message this large ends its chunk, so that it is written from where it is, without a copy. */
const LARGE_BYTES = 128 * 1024;

/** The messages of one channel that will be written in one chunk. */
export class ChunkBuilder implements ChunkIndex {
  timesNs: number[] = [];
  offsets = [0];
  readonly #channelId: number;
  readonly #epoch: Epoch;
  #bytes = new Uint8Array();
  #view = new DataView(this.#bytes.buffer);
  #length = 0;
  #large: Uint8Array | undefined;

  constructor(channelId: number, epoch: Epoch) {
    this.#channelId = channelId;
    this.#epoch = epoch;
  }

  /** Once it is full, it has to be written and reset before the data last added can change. */
  get isFull(): boolean {
    return this.#large !== undefined || this.#length >= CHUNK_BYTES;
  }

  get byteLength(): number {
    return this.offsets.at(-1) ?? 0;
  }

  get pieces(): Uint8Array[] {
    const copied = this.#bytes.subarray(0, this.#length);
    return this.#large ? [copied, this.#large] : [copied];
  }

  /** Valid until the next `add`. */
  read(offset: number, length: number): Buffer {
    return Buffer.from(this.#bytes.buffer, offset, length);
  }

  add(sequence: number, timeNs: number, data: Uint8Array): void {
    const at = this.#length;
    const isLarge = data.length >= LARGE_BYTES;
    this.#length += MESSAGE_PREFIX_BYTES + (isLarge ? 0 : data.length);
    if (this.#length > this.#bytes.length) this.#grow();
    const view = this.#view;
    view.setUint8(at, Opcode.MESSAGE);
    view.setUint32(at + 1, MESSAGE_PREFIX_BYTES - RECORD_PREFIX_BYTES + data.length, true);
    view.setUint32(at + 5, 0, true);
    view.setUint16(at + MessageFields.channelId, this.#channelId, true);
    view.setUint32(at + MessageFields.sequence, sequence, true);
    this.#epoch.write(view, at + MessageFields.logTime, timeNs);
    this.#epoch.write(view, at + MessageFields.publishTime, timeNs);
    if (isLarge) this.#large = data;
    else this.#bytes.set(data, at + MESSAGE_PREFIX_BYTES);
    this.timesNs.push(timeNs);
    this.offsets.push(at + MESSAGE_PREFIX_BYTES + data.length);
  }

  /** The message index record that follows a chunk in which these begin at `base`. */
  index(base: number): Uint8Array {
    const entriesBytes = this.timesNs.length * INDEX_ENTRY_BYTES;
    const view = new DataView(new ArrayBuffer(INDEX_PREFIX_BYTES + entriesBytes));
    view.setUint8(0, Opcode.MESSAGE_INDEX);
    view.setUint32(1, view.byteLength - RECORD_PREFIX_BYTES, true);
    view.setUint16(9, this.#channelId, true);
    view.setUint32(11, entriesBytes, true);
    this.timesNs.forEach((timeNs, entry) => {
      const at = INDEX_PREFIX_BYTES + entry * INDEX_ENTRY_BYTES;
      this.#epoch.write(view, at, timeNs);
      view.setUint32(at + 8, base + (this.offsets[entry] ?? 0), true);
    });
    return new Uint8Array(view.buffer);
  }

  reset(): void {
    [this.timesNs, this.offsets, this.#length, this.#large] = [[], [0], 0, undefined];
  }

  #grow(): void {
    const grown = new Uint8Array(
      Math.min(2 * this.#length, CHUNK_BYTES + LARGE_BYTES + MESSAGE_PREFIX_BYTES),
    );
    grown.set(this.#bytes);
    [this.#bytes, this.#view] = [grown, new DataView(grown.buffer)];
  }
}
