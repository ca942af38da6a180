import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holds } from '#test/fuzz/holds.ts';
import { mutatedBytes } from '#test/fuzz/mutations.ts';
import { decodeFrame, encodedFrameBytes, encodeFrame, FrameError } from './frames.ts';

const HAS_EXTENSIONS = 0x04;
const u53 = fc.maxSafeNat();
const vendorEntry = fc.record({
  type: fc.integer({ min: 0x80, max: 0xff }),
  value: fc.uint8Array({ maxLength: 255 }),
});

const frames = fc.record(
  {
    channel_id: fc.integer({ min: 1, max: 65_535 }),
    seq: u53,
    ts_mono_ns: u53,
    flags: fc.constantFrom(0, 1, 2, 3, 9, 11),
    payload: fc.uint8Array(),
    tick: u53,
    ts_sim_ns: fc.maxSafeInteger(),
    ts_send_ns: u53,
    vendor: fc.uniqueArray(vendorEntry, { minLength: 1, maxLength: 3, selector: ({ type }) => type }),
  },
  { requiredKeys: ['channel_id', 'seq', 'ts_mono_ns', 'flags', 'payload'] },
);

test('a frame survives encoding, at any offset in a buffer', () => {
  const roundTrips = fc.property(frames, fc.nat(7), (frame, offset) => {
    const bytes = new Uint8Array(offset + encodedFrameBytes(frame)).subarray(offset);
    const decoded = decodeFrame(encodeFrame(frame, bytes));
    expect({ ...decoded, flags: decoded.flags & ~HAS_EXTENSIONS }).toEqual(frame);
  });
  return holds(roundTrips, 1000);
});

test('a frame cut short, or with a byte more, is malformed', () => {
  const isRefused = fc.property(frames, fc.nat(), (frame, cut) => {
    const bytes = encodeFrame(frame);
    expect(() => decodeFrame(bytes.subarray(0, cut % bytes.length))).toThrow(FrameError);
    expect(() => decodeFrame(Uint8Array.of(...bytes, 0))).toThrow(FrameError);
  });
  return holds(isRefused, 1000);
});

test('a damaged frame is decoded or refused, and never raises another error', () => {
  const isContained = fc.property(frames, fc.nat(), fc.nat(255), (frame, at, byte) => {
    const bytes = encodeFrame(frame);
    bytes[at % bytes.length] = byte;
    try {
      return decodeFrame(bytes).payload.length === frame.payload.length;
    } catch (error) {
      return error instanceof FrameError;
    }
  });
  return holds(isContained, 5000);
});

test('whatever is decoded from mutated bytes encodes to a frame that reads the same', () => {
  const readsTheSame = fc.property(mutatedBytes(frames.map((frame) => encodeFrame(frame))), (bytes) => {
    let frame;
    try {
      frame = decodeFrame(new Uint8Array(bytes));
    } catch (error) {
      return error instanceof FrameError;
    }
    const again = decodeFrame(encodeFrame(frame));
    expect({ ...again, flags: again.flags | HAS_EXTENSIONS }).toEqual({
      ...frame,
      flags: frame.flags | HAS_EXTENSIONS,
    });
  });
  return holds(readsTheSame, 1000);
});
