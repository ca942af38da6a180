// The bytes of one record, as they cross to the data worker and as they stand in a recording.
import Type from 'typebox';
import { decodeFrame, encodedFrameBytes, encodeFrame, KEYFRAME } from '#shared/awp/frames.ts';
import { NO_PAYLOAD, type Entry, type StudioRecord } from '#shared/data/records.ts';
import { MESSAGE_PREFIX_BYTES } from './mcap-layout.ts';

/** The MCAP message encoding: `awp-studio.frame` is a 10-byte origin, then the frame in AWP's binary form. */
const ENCODINGS = ['json', 'awp-studio.frame'] as const;
/** A `foreign` record is a whole MCAP message of another program's file, and is never stored. */
export type Encoding = (typeof ENCODINGS)[number] | 'foreign';

export const StoredEncoding = Type.Unsafe<Encoding>(Type.Enum(ENCODINGS));

export const isEncoding = (name: unknown): name is Encoding => ENCODINGS.some((each) => each === name);

/** A record as it is stored. */
export interface RawRecord {
  topic: string;
  encoding: Encoding;
  timeNs: number;
  bytes: Buffer;
  /** Of a foreign record: its place in its track. */
  index?: number;
}

const AUTHORS = ['agent', 'world', 'studio', 'approver'] as const;
const ORIGIN_BYTES = 10;
const ON_STREAM = 0x01;
const UNDELIVERED = 0x02;
const LOGGED = 0x04;
const HASH_ONLY = 0x08;
const BINDING_FLAGS = { inline: 0, stream: ON_STREAM, logged: LOGGED };
const HASH = Buffer.alloc(32);

/** Where records are encoded to, so that a payload is copied once. */
export interface Space {
  readonly buffer: Buffer;
  /** Returns where in `buffer`, as that then is, so many bytes may be written. */
  reserve(encoding: Encoding, bytes: number): number;
}

export function encodeEntry(entry: Entry, space: Space): void {
  if (entry.kind !== 'frame') {
    const text = JSON.stringify(entry);
    const at = space.reserve('json', Buffer.byteLength(text));
    space.buffer.write(text, at);
    return;
  }
  const { sha256 } = entry;
  if (sha256 !== undefined) HASH.write(sha256, 'hex');
  const frame = sha256 === undefined ? entry.frame : { ...entry.frame, payload: HASH };
  const at = space.reserve('awp-studio.frame', ORIGIN_BYTES + encodedFrameBytes(frame));
  const { buffer } = space;
  buffer.writeUInt32LE(entry.connection, at);
  buffer.writeUInt32LE(entry.line ?? 0, at + 4);
  buffer[at + 8] = AUTHORS.indexOf(entry.author);
  buffer[at + 9] =
    BINDING_FLAGS[entry.binding] |
    (entry.undelivered ? UNDELIVERED : 0) |
    (sha256 === undefined ? 0 : HASH_ONLY);
  encodeFrame(frame, buffer, at + ORIGIN_BYTES);
}

function decodeForeign(timeNs: number, bytes: Buffer, seq: number): StudioRecord {
  if (bytes.length === 0)
    return {
      timeNs,
      connection: 0,
      author: 'studio',
      kind: 'studio',
      event: 'log_fault',
      fault: 'damaged',
      detail: 'Its chunk is damaged.',
    };
  const payload = bytes.subarray(MESSAGE_PREFIX_BYTES);
  const frame = { channel_id: 0, seq, ts_mono_ns: timeNs, flags: KEYFRAME, payload };
  return { timeNs, connection: 0, author: 'world', kind: 'frame', binding: 'logged', frame };
}

/** A frame's payload is a view of `bytes`. */
export function decodeRecord({ encoding, timeNs, bytes, index = 0 }: Omit<RawRecord, 'topic'>): StudioRecord {
  if (encoding === 'foreign') return decodeForeign(timeNs, bytes, index);
  if (encoding === 'json') return Object.assign(JSON.parse(bytes.toString()) as Entry, { timeNs });
  const flags = bytes.readUInt8(9);
  const frame = decodeFrame(bytes, ORIGIN_BYTES);
  const sha256 = flags & HASH_ONLY ? bytes.toString('hex', bytes.length - frame.payload.length) : undefined;
  if (sha256 !== undefined) frame.payload = NO_PAYLOAD;
  return {
    kind: 'frame',
    timeNs,
    connection: bytes.readUInt32LE(0),
    line: bytes.readUInt32LE(4) || undefined,
    author: AUTHORS[bytes.readUInt8(8)] ?? 'studio',
    binding: flags & ON_STREAM ? 'stream' : flags & LOGGED ? 'logged' : 'inline',
    undelivered: flags & UNDELIVERED ? true : undefined,
    frame,
    sha256,
  };
}
