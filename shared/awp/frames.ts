export const KEYFRAME = 0x01;
export const END_OF_BURST = 0x02;
export const HAS_EXTENSIONS = 0x04;
export const RESYNC = 0x08;
const DEFINED_FLAGS = 0x0f;

const MAGIC = 0x46505741; // "AWPF", read as a little-endian u32
const VERSION = 1;
const HEADER_BYTES = 28;
const REGISTERED_EXTENSIONS = ['tick', 'ts_sim_ns', 'ts_send_ns'] as const; // types 1, 2 and 3
const FIRST_VENDOR_EXTENSION = 0x80;
const TWO_TO_32 = 2 ** 32;

export interface FrameHeader {
  channel_id: number;
  seq: number;
  ts_mono_ns: number;
  flags: number;
  tick?: number;
  ts_sim_ns?: number;
  ts_send_ns?: number;
  vendor?: { type: number; value: Uint8Array }[];
}

export interface Frame extends FrameHeader {
  /** Not aligned: copy it before viewing it as wider numbers. */
  payload: Uint8Array;
}

/** Why a frame must be dropped; `fault` is the reason that its connection is closed with. */
export class FrameError extends Error {
  readonly fault: 'AWP_MALFORMED' | 'AWP_INTEGER_RANGE';

  constructor(message: string, fault: FrameError['fault'] = 'AWP_MALFORMED') {
    super(message);
    this.fault = fault;
  }
}

/** For a reader that passes a malformed frame on, or answers it. */
export function frameOrError(read: () => Frame): Frame | FrameError {
  try {
    return read();
  } catch (error) {
    if (error instanceof FrameError) return error;
    throw error;
  }
}

/** Drops reserved bits (AWP-DAT-005) and refuses a resync that is no keyframe (AWP-DAT-010). */
export function readFlags(flags: number): number {
  if (flags & RESYNC && !(flags & KEYFRAME)) throw new FrameError('resync is set without keyframe');
  return flags & DEFINED_FLAGS;
}

/** Frames come in runs from one buffer and go to another, and making a view costs as much as reading a header. */
function lastView<Key>(make: (key: Key) => DataView): (key: Key) => DataView {
  let last: { key: Key; view: DataView } | undefined;
  return (key) => (last?.key === key ? last : (last = { key, view: make(key) })).view;
}
const viewToRead = lastView((buffer: ArrayBufferLike) => new DataView(buffer));
const viewToWrite = lastView(
  (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
);

/** Decodes the binary form, which fills `bytes` from `start` on. The payload is a view of `bytes`. */
export function decodeFrame(bytes: Uint8Array, start = 0): Frame {
  const { buffer } = bytes;
  const [base, length] = [bytes.byteOffset + start, bytes.length - start];
  if (length < HEADER_BYTES) throw new FrameError(`${length} bytes are too few for a header`);
  const view = viewToRead(buffer);
  if (view.getUint32(base, true) !== MAGIC) throw new FrameError('the magic is not AWPF');
  if (view.getUint8(base + 4) !== VERSION)
    throw new FrameError(`the version is ${view.getUint8(base + 4)}, not ${VERSION}`);

  const flags = readFlags(view.getUint8(base + 5));
  let payloadAt = HEADER_BYTES;
  if (flags & HAS_EXTENSIONS) {
    payloadAt += 2 + (length >= HEADER_BYTES + 2 ? view.getUint16(base + HEADER_BYTES, true) : 0);
  }
  const declaredBytes = payloadAt + view.getUint32(base + 24, true);
  if (length !== declaredBytes) {
    throw new FrameError(`it has ${length} bytes, and its header declares ${declaredBytes}`);
  }

  const frame: Frame = {
    channel_id: view.getUint16(base + 6, true),
    seq: readInteger(view, base + 8, 'seq'),
    ts_mono_ns: readInteger(view, base + 16, 'ts_mono_ns'),
    flags,
    payload: new Uint8Array(buffer, base + payloadAt, length - payloadAt),
  };
  if (flags & HAS_EXTENSIONS) readExtensions(view, base + HEADER_BYTES + 2, base + payloadAt, frame);
  return frame;
}

function readExtensions(view: DataView, start: number, end: number, frame: Frame): void {
  const seen: number[] = [];
  for (let at = start; at < end;) {
    const type = view.getUint8(at);
    const length = at + 1 < end ? view.getUint8(at + 1) : Infinity;
    const valueAt = at + 2;
    at = valueAt + length;
    if (at > end) throw new FrameError('an extension runs past the extension block');
    if (seen.includes(type)) throw new FrameError(`extension ${type} appears twice`);
    if (at < end) seen.push(type);

    const name = REGISTERED_EXTENSIONS[type - 1];
    if (name) {
      if (length !== 8) throw new FrameError(`${name} has ${length} bytes, not 8`);
      frame[name] = readInteger(view, valueAt, name);
    } else if (type >= FIRST_VENDOR_EXTENSION) {
      (frame.vendor ??= []).push({ type, value: new Uint8Array(view.buffer, valueAt, length) });
    }
  }
}

function readInteger(view: DataView, at: number, name: keyof FrameHeader): number {
  const high = name === 'ts_sim_ns' ? view.getInt32(at + 4, true) : view.getUint32(at + 4, true);
  const value = high * TWO_TO_32 + view.getUint32(at, true);
  if (!Number.isSafeInteger(value)) throw new FrameError(`${name} is above 2^53 − 1`, 'AWP_INTEGER_RANGE');
  return value;
}

function writeInteger(view: DataView, at: number, value: number): void {
  view.setUint32(at, value, true);
  view.setInt32(at + 4, Math.floor(value / TWO_TO_32), true);
}

/** Returns where the next extension goes. */
function writeExtension(view: DataView, at: number, type: number, value: number | undefined): number {
  if (value === undefined) return at;
  view.setUint8(at, type);
  view.setUint8(at + 1, 8);
  writeInteger(view, at + 2, value);
  return at + 10;
}

function extensionBytes({ tick, ts_sim_ns, ts_send_ns, vendor }: FrameHeader): number {
  const registered =
    Number(tick !== undefined) + Number(ts_sim_ns !== undefined) + Number(ts_send_ns !== undefined);
  return 10 * registered + (vendor?.reduce((total, { value }) => total + 2 + value.length, 0) ?? 0);
}

export function encodedFrameBytes(frame: Frame): number {
  const extensions = extensionBytes(frame);
  return HEADER_BYTES + (extensions && 2 + extensions) + frame.payload.length;
}

/** Encodes the binary form, into `bytes` if given, which must hold `encodedFrameBytes(frame)` from `start` on. */
export function encodeFrame(
  frame: Frame,
  bytes: Uint8Array = new Uint8Array(encodedFrameBytes(frame)),
  start = 0,
): Uint8Array {
  const view = viewToWrite(bytes);
  const extensions = extensionBytes(frame);
  view.setUint32(start, MAGIC, true);
  view.setUint8(start + 4, VERSION);
  view.setUint8(start + 5, (frame.flags & DEFINED_FLAGS & ~HAS_EXTENSIONS) | (extensions && HAS_EXTENSIONS));
  view.setUint16(start + 6, frame.channel_id, true);
  writeInteger(view, start + 8, frame.seq);
  writeInteger(view, start + 16, frame.ts_mono_ns);
  view.setUint32(start + 24, frame.payload.length, true);

  let at = start + HEADER_BYTES;
  if (extensions) {
    view.setUint16(at, extensions, true);
    at = writeExtension(view, at + 2, 1, frame.tick);
    at = writeExtension(view, at, 2, frame.ts_sim_ns);
    at = writeExtension(view, at, 3, frame.ts_send_ns);
    for (const { type, value } of frame.vendor ?? []) {
      bytes.set([type, value.length, ...value], at);
      at += 2 + value.length;
    }
  }
  bytes.set(frame.payload, at);
  return bytes;
}

/** Frames lost between two of one channel. A gap before a resync is not loss (AWP-DAT-009). */
export function framesLost(previousSeq: number | undefined, frame: FrameHeader): number {
  if (previousSeq === undefined || frame.flags & RESYNC) return 0;
  return Math.max(0, frame.seq - previousSeq - 1);
}
