// The bytes of one record, as they cross to the data worker and as they stand in a recording.
import { decodeFrame, encodedFrameBytes, encodeFrame } from '#shared/awp/frames.ts';
import type { Entry, StudioRecord } from '#shared/records.ts';

/** The MCAP message encoding: `awp-studio.frame` is a 10-byte origin, then the frame in AWP's binary form. */
export type Encoding = 'json' | 'awp-studio.frame';

const AUTHORS = ['agent', 'world', 'studio'] as const;
const ORIGIN_BYTES = 10;
const ON_STREAM = 0x01;
const UNDELIVERED = 0x02;

/** Encodes into the space that `allocate` gives, so that a payload is copied once. */
export function encodeEntry(entry: Entry, allocate: (encoding: Encoding, bytes: number) => Buffer): void {
  if (entry.kind !== 'frame') {
    const text = JSON.stringify(entry);
    allocate('json', Buffer.byteLength(text)).write(text);
    return;
  }
  const bytes = allocate('awp-studio.frame', ORIGIN_BYTES + encodedFrameBytes(entry.frame));
  bytes.writeUInt32LE(entry.connection, 0);
  bytes.writeUInt32LE(entry.line ?? 0, 4);
  bytes.writeUInt8(AUTHORS.indexOf(entry.author), 8);
  bytes.writeUInt8((entry.binding === 'stream' ? ON_STREAM : 0) | (entry.undelivered ? UNDELIVERED : 0), 9);
  encodeFrame(entry.frame, bytes.subarray(ORIGIN_BYTES));
}

/** A frame's payload is a view of `bytes`. */
export function decodeRecord(encoding: Encoding, timeNs: number, bytes: Buffer): StudioRecord {
  if (encoding === 'json') return { ...(JSON.parse(bytes.toString()) as Entry), timeNs };
  const flags = bytes.readUInt8(9);
  return {
    kind: 'frame',
    timeNs,
    connection: bytes.readUInt32LE(0),
    line: bytes.readUInt32LE(4) || undefined,
    author: AUTHORS[bytes.readUInt8(8)] ?? 'studio',
    binding: flags & ON_STREAM ? 'stream' : 'inline',
    undelivered: flags & UNDELIVERED ? true : undefined,
    frame: decodeFrame(bytes.subarray(ORIGIN_BYTES)),
  };
}
