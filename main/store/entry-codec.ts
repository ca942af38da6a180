// The bytes of one record, as they cross to the data worker and as they stand in a recording.
import { decodeFrame, encodedFrameBytes, encodeFrame } from '#shared/awp/frames.ts';
import type { Entry, StudioRecord } from '#shared/records.ts';

/** The MCAP message encoding: `awp-studio.frame` is a 10-byte origin, then the frame in AWP's binary form. */
export type Encoding = 'json' | 'awp-studio.frame';

export const isEncoding = (name: unknown): name is Encoding => name === 'json' || name === 'awp-studio.frame';

/** A record as it is stored. */
export interface RawRecord {
  topic: string;
  encoding: Encoding;
  timeNs: number;
  bytes: Buffer;
}

const AUTHORS = ['agent', 'world', 'studio', 'approver'] as const;
const ORIGIN_BYTES = 10;
const ON_STREAM = 0x01;
const UNDELIVERED = 0x02;
const LOGGED = 0x04;
const HASH_ONLY = 0x08;
const BINDING_FLAGS = { inline: 0, stream: ON_STREAM, logged: LOGGED };
const NO_PAYLOAD = new Uint8Array();

/** Encodes into the space that `allocate` gives, so that a payload is copied once. */
export function encodeEntry(entry: Entry, allocate: (encoding: Encoding, bytes: number) => Buffer): void {
  if (entry.kind !== 'frame') {
    const text = JSON.stringify(entry);
    allocate('json', Buffer.byteLength(text)).write(text);
    return;
  }
  const { sha256 } = entry;
  const frame = sha256 === undefined ? entry.frame : { ...entry.frame, payload: Buffer.from(sha256, 'hex') };
  const bytes = allocate('awp-studio.frame', ORIGIN_BYTES + encodedFrameBytes(frame));
  bytes.writeUInt32LE(entry.connection, 0);
  bytes.writeUInt32LE(entry.line ?? 0, 4);
  bytes.writeUInt8(AUTHORS.indexOf(entry.author), 8);
  bytes.writeUInt8(
    BINDING_FLAGS[entry.binding] |
      (entry.undelivered ? UNDELIVERED : 0) |
      (sha256 === undefined ? 0 : HASH_ONLY),
    9,
  );
  encodeFrame(frame, bytes.subarray(ORIGIN_BYTES));
}

/** A frame's payload is a view of `bytes`. */
export function decodeRecord({ encoding, timeNs, bytes }: Omit<RawRecord, 'topic'>): StudioRecord {
  if (encoding === 'json') return { ...(JSON.parse(bytes.toString()) as Entry), timeNs };
  const flags = bytes.readUInt8(9);
  const frame = decodeFrame(bytes.subarray(ORIGIN_BYTES));
  const sha256 = flags & HASH_ONLY ? Buffer.from(frame.payload).toString('hex') : undefined;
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
