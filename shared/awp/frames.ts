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

export const DEFAULT_MAX_FRAME_BYTES = 16 * 1024 * 1024;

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

/** Drops reserved bits (AWP-DAT-005) and refuses a resync that is no keyframe (AWP-DAT-010). */
export function readFlags(flags: number): number {
  if (flags & RESYNC && !(flags & KEYFRAME)) throw new FrameError('resync is set without keyframe');
  return flags & DEFINED_FLAGS;
}

/** Decodes the binary form. The payload is a view of `bytes`. */
export function decodeFrame(bytes: Uint8Array): Frame {
  if (bytes.length < HEADER_BYTES) throw new FrameError(`${bytes.length} bytes are too few for a header`);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (view.getUint32(0, true) !== MAGIC) throw new FrameError('the magic is not AWPF');
  if (view.getUint8(4) !== VERSION)
    throw new FrameError(`the version is ${view.getUint8(4)}, not ${VERSION}`);

  const flags = readFlags(view.getUint8(5));
  let payloadAt = HEADER_BYTES;
  if (flags & HAS_EXTENSIONS) {
    payloadAt += 2 + (bytes.length >= HEADER_BYTES + 2 ? view.getUint16(HEADER_BYTES, true) : 0);
  }
  const declaredBytes = payloadAt + view.getUint32(24, true);
  if (bytes.length !== declaredBytes) {
    throw new FrameError(`it has ${bytes.length} bytes, and its header declares ${declaredBytes}`);
  }

  const frame: Frame = {
    channel_id: view.getUint16(6, true),
    seq: readInteger(view, 8, 'seq'),
    ts_mono_ns: readInteger(view, 16, 'ts_mono_ns'),
    flags,
    payload: bytes.subarray(payloadAt),
  };
  if (flags & HAS_EXTENSIONS) readExtensions(bytes, view, payloadAt, frame);
  return frame;
}

function readExtensions(bytes: Uint8Array, view: DataView, end: number, frame: Frame): void {
  const seen: number[] = [];
  for (let at = HEADER_BYTES + 2; at < end;) {
    const type = view.getUint8(at);
    const length = at + 1 < end ? view.getUint8(at + 1) : Infinity;
    const valueAt = at + 2;
    at = valueAt + length;
    if (at > end) throw new FrameError('an extension runs past the extension block');
    if (seen.includes(type)) throw new FrameError(`extension ${type} appears twice`);
    seen.push(type);

    const name = REGISTERED_EXTENSIONS[type - 1];
    if (name) {
      if (length !== 8) throw new FrameError(`${name} has ${length} bytes, not 8`);
      frame[name] = readInteger(view, valueAt, name);
    } else if (type >= FIRST_VENDOR_EXTENSION) {
      (frame.vendor ??= []).push({ type, value: bytes.subarray(valueAt, at) });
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

function extensionBytes(frame: FrameHeader): number {
  let total = 0;
  for (const name of REGISTERED_EXTENSIONS) if (frame[name] !== undefined) total += 10;
  for (const { value } of frame.vendor ?? []) total += 2 + value.length;
  return total;
}

export function encodedFrameBytes(frame: Frame): number {
  const extensions = extensionBytes(frame);
  return HEADER_BYTES + (extensions && 2 + extensions) + frame.payload.length;
}

/** Encodes the binary form, into `bytes` if given, which must hold `encodedFrameBytes(frame)`. */
export function encodeFrame(
  frame: Frame,
  bytes: Uint8Array = new Uint8Array(encodedFrameBytes(frame)),
): Uint8Array {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const extensions = extensionBytes(frame);
  view.setUint32(0, MAGIC, true);
  view.setUint8(4, VERSION);
  view.setUint8(5, (frame.flags & DEFINED_FLAGS & ~HAS_EXTENSIONS) | (extensions && HAS_EXTENSIONS));
  view.setUint16(6, frame.channel_id, true);
  writeInteger(view, 8, frame.seq);
  writeInteger(view, 16, frame.ts_mono_ns);
  view.setUint32(24, frame.payload.length, true);

  let at = HEADER_BYTES;
  if (extensions) {
    view.setUint16(at, extensions, true);
    at += 2;
  }
  REGISTERED_EXTENSIONS.forEach((name, index) => {
    const value = frame[name];
    if (value === undefined) return;
    bytes[at] = index + 1;
    bytes[at + 1] = 8;
    writeInteger(view, at + 2, value);
    at += 10;
  });
  for (const { type, value } of frame.vendor ?? []) {
    bytes.set([type, value.length, ...value], at);
    at += 2 + value.length;
  }
  bytes.set(frame.payload, at);
  return bytes;
}

/** Frames lost between two of one channel. A gap before a resync is not loss (AWP-DAT-009). */
export function framesLost(previousSeq: number | undefined, frame: FrameHeader): number {
  if (previousSeq === undefined || frame.flags & RESYNC) return 0;
  return Math.max(0, frame.seq - previousSeq - 1);
}
