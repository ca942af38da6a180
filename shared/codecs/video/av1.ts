// The AV1 bitstream in its low-overhead form, sections 5.3 and 5.5. Each message shows one picture.
import type { VideoFormat, VideoSyntax } from '../kinds/video.ts';
import { BitReader } from './bit-reader.ts';

const [SEQUENCE_HEADER, DELIMITER, FRAME_HEADER, FRAME] = [1, 2, 3, 6];
const [FORBIDDEN, HAS_EXTENSION, HAS_SIZE] = [0x80, 0x04, 0x02];
const IS_STILL = 0x08;
/** The first four bits of a frame's header: it is no repeat, it is a keyframe, and it is shown. */
const SHOWN_KEYFRAME = 0b0001;

function* obusOf(bytes: Uint8Array): Generator<{ type: number; bytes: Uint8Array; payload: Uint8Array }> {
  for (let start = 0; start < bytes.length;) {
    const header = bytes[start] ?? 0;
    let at = start + (header & HAS_EXTENSION ? 2 : 1);
    let size = header & HAS_SIZE ? 0 : bytes.length - at;
    for (let scale = 1, goesOn = header & HAS_SIZE; goesOn && scale < 2 ** 56; scale *= 128) {
      const byte = bytes[at++] ?? 0;
      size += (byte & 0x7f) * scale;
      goesOn = byte & 0x80;
    }
    if (header & FORBIDDEN || header >> 3 === 0 || size < 0 || at + size > bytes.length)
      throw new Error('The frame is not a sequence of AV1’s OBUs.');
    yield {
      type: header >> 3,
      bytes: bytes.subarray(start, at + size),
      payload: bytes.subarray(at, at + size),
    };
    start = at + size;
  }
}

/** Returns the length of a delay in the decoder model, or 0 if there is no model. */
function skipTiming(reader: BitReader): number {
  if (!reader.flag()) return 0;
  reader.skip(64);
  if (reader.flag()) reader.skipGolombs(1);
  if (!reader.flag()) return 0;
  const delayBits = reader.bits(5) + 1;
  reader.skip(42);
  return delayBits;
}

/** Those of the first operating point, which is the one that decoders choose. */
function readLevel(reader: BitReader): { level: number; tier: string } | undefined {
  const delayBits = skipTiming(reader);
  const hasDisplayDelay = reader.flag();
  return Array.from({ length: reader.bits(5) + 1 }, () => {
    reader.skip(12);
    const level = reader.bits(5);
    const tier = level > 7 && reader.flag() ? 'H' : 'M';
    if (delayBits > 0 && reader.flag()) reader.skip(2 * delayBits + 1);
    if (hasDisplayDelay && reader.flag()) reader.skip(4);
    return { level, tier };
  })[0];
}

function skipTools(reader: BitReader): void {
  if (reader.flag()) reader.skip(7);
  reader.skip(7);
  const hasOrderHints = reader.flag();
  if (hasOrderHints) reader.skip(2);
  const mayBeScreen = reader.flag() || reader.flag();
  if (mayBeScreen && !reader.flag()) reader.skip(1);
  if (hasOrderHints) reader.skip(3);
}

function readSequence(payload: Uint8Array): VideoFormat {
  const reader = new BitReader(payload);
  const profile = reader.bits(3);
  reader.skip(1);
  const isStill = reader.flag();
  const { level = 0, tier = 'M' } = isStill ? { level: reader.bits(5) } : (readLevel(reader) ?? {});
  const [widthBits, heightBits] = [reader.bits(4) + 1, reader.bits(4) + 1];
  const [width, height] = [reader.bits(widthBits) + 1, reader.bits(heightBits) + 1];
  if (isStill) reader.skip(3);
  else skipTools(reader);
  reader.skip(3);
  const depth = reader.flag() ? (profile === 2 && reader.flag() ? '12' : '10') : '08';
  const codecString = `av01.${profile}.${String(level).padStart(2, '0')}${tier}.${depth}`;
  return { codecString, width, height, reorderDepth: 0 };
}

export const av1: VideoSyntax = {
  scan(bytes) {
    const unit: ReturnType<VideoSyntax['scan']> = {
      isKey: false,
      hasPicture: false,
      parameterSets: [],
      delimiterBytes: 0,
    };
    let isStill = false;
    for (const { type, bytes: whole, payload } of obusOf(bytes)) {
      const first = payload[0] ?? 0;
      if (type === FRAME || type === FRAME_HEADER)
        return { ...unit, hasPicture: true, isKey: isStill || first >> 4 === SHOWN_KEYFRAME };
      if (type === DELIMITER && whole.byteOffset === bytes.byteOffset) unit.delimiterBytes = whole.length;
      if (type !== SEQUENCE_HEADER) continue;
      unit.parameterSets = [{ type, bytes: whole }];
      isStill = (first & IS_STILL) !== 0;
    }
    return unit;
  },
  format([sequence]) {
    const [header] = sequence ? obusOf(sequence.bytes) : [];
    return header && readSequence(header.payload);
  },
};
