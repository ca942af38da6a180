// What a codec of the `video` kind is built on, whatever wraps the bitstream.
import { checkImageSize } from '../kinds/picture.ts';
import type { ParameterSet, VideoCodec, VideoFormat, VideoSyntax, VideoUnit } from '../kinds/video.ts';
import { av1 } from './av1.ts';
import { h264 } from './h264.ts';
import { h265 } from './h265.ts';
import { vp9 } from './vp9.ts';

const SYNTAXES: Record<VideoCodec, VideoSyntax> = { h264, h265, vp9, av1 };

const NAMES: [VideoCodec, string][] = [
  ['h264', '[hx][._-]?264|avc[13]?'],
  ['h265', '[hx][._-]?265|hevc|hev1|hvc1'],
  ['vp9', 'vp0?9'],
  ['av1', 'av0?1'],
];
const PATTERNS = NAMES.map(([codec, name]) => ({
  codec,
  pattern: new RegExp(`(?:^|[^a-z0-9])(?:lib)?(?:${name})(?![a-z0-9])`, 'i'),
}));

/** The codec that is a word of a name, as in `h264`, `x-acme.video/H.265` or `av01.0.04M.08`. */
export const videoCodecNamed = (text: unknown): VideoCodec | undefined =>
  typeof text === 'string' ? PATTERNS.find(({ pattern }) => pattern.test(text))?.codec : undefined;

/** Reads only the headers at the start. Throws a sentence if the bytes are not of that codec. */
export const readVideoUnit = (codec: VideoCodec, bytes: Uint8Array): VideoUnit => ({
  codec,
  bytes,
  ...SYNTAXES[codec].scan(bytes),
});

/** Nothing while a parameter set is missing. Throws on a malformed one, and on a size past the limit. */
export function readVideoFormat(sets: ParameterSet[], key: VideoUnit): VideoFormat | undefined {
  const format = SYNTAXES[key.codec].format(sets, key);
  if (!format) return undefined;
  if (format.width < 1 || format.height < 1) throw new Error('The video declares no size.');
  checkImageSize(format.width, format.height);
  return format;
}

/** The sets in force after `newer`, in the order in which a decoder needs them. They own their memory. */
export const mergeSets = (older: ParameterSet[], newer: ParameterSet[]): ParameterSet[] =>
  [
    ...older.filter(({ type }) => !newer.some((set) => set.type === type)),
    ...newer.map(({ type, bytes }) => ({ type, bytes: new Uint8Array(bytes) })),
  ].sort((a, b) => a.type - b.type);

/** A copy of a unit's bytes, with these sets before its picture. */
export function withSets({ bytes, delimiterBytes }: VideoUnit, sets: ParameterSet[]): Uint8Array {
  const parts = [
    bytes.subarray(0, delimiterBytes),
    ...sets.map((set) => set.bytes),
    bytes.subarray(delimiterBytes),
  ];
  const joined = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  return joined;
}
