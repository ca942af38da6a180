// `audio/pcm`. AWP names three keys and none of their values; channels are taken to be interleaved.
import { unlessFlaggedDelta, type Codec } from './codec.ts';
import type { Sound } from './kinds/sound.ts';
import { lengthFault } from './layout.ts';

type Reader = (view: DataView, at: number, isLittleEndian: boolean) => number;

const SAMPLES: Record<string, [bytes: number, read: Reader]> = {
  u8: [1, (view, at) => (view.getUint8(at) - 128) / 128],
  s16: [2, (view, at, isLittleEndian) => view.getInt16(at, isLittleEndian) / 2 ** 15],
  s32: [4, (view, at, isLittleEndian) => view.getInt32(at, isLittleEndian) / 2 ** 31],
  f32: [4, (view, at, isLittleEndian) => view.getFloat32(at, isLittleEndian)],
};

const PCM_FORMATS = ['s16le', 's16be', 's32le', 's32be', 'f32le', 'f32be', 'u8'];
const MAX_CHANNELS = 32;

/** Reads a channel's `schema`, and checks a payload's length against it. Throws a sentence that says what is wrong. */
function readPcmLayout(
  { rate_hz, channels = 1, sample_format }: Record<string, unknown>,
  payloadBytes: number,
) {
  const spelling = typeof sample_format === 'string' ? sample_format.toLowerCase() : '';
  // The usual spellings: s16le, pcm_s16le, S16_LE, int16, float32.
  const [, kind = '', bits = '', order] =
    /^(?:pcm_?)?(s|i|int|u|uint|f|float)(\d+)_?(le|be)?$/.exec(spelling) ?? [];
  const type = kind.slice(0, 1).replace('i', 's') + bits;
  const sample = SAMPLES[type];
  if (!sample) throw new Error(`The channel’s sample_format is not one of ${PCM_FORMATS.join(', ')}.`);
  if (typeof rate_hz !== 'number' || rate_hz <= 0)
    throw new Error('The channel does not declare its sample rate.');
  if (
    typeof channels !== 'number' ||
    !Number.isInteger(channels) ||
    channels < 1 ||
    channels > MAX_CHANNELS
  ) {
    throw new Error(`The number of audio channels must be 1 to ${MAX_CHANNELS}.`);
  }
  const [bytes, read] = sample;
  const length = payloadBytes / (bytes * channels);
  if (!Number.isInteger(length))
    throw new Error(`${payloadBytes} bytes are not a whole number of ${bytes * channels}-byte samples.`);
  const format = bytes > 1 ? type + (order ?? 'le') : type;
  return { format, rateHz: rate_hz, channels, length, bytes, read, isLittleEndian: order !== 'be' };
}

export function decodePcm(schema: Record<string, unknown>, payload: Uint8Array): Sound {
  const { rateHz, channels, length, bytes, read, isLittleEndian } = readPcmLayout(schema, payload.length);
  const view = new DataView(payload.buffer, payload.byteOffset, payload.length);
  const sampleAt = (index: number) =>
    Math.max(-1, Math.min(1, read(view, index * bytes, isLittleEndian))) || 0;
  return {
    rateHz,
    channels: Array.from({ length: channels }, (_, channel) =>
      new Float32Array(length).map((__, index) => sampleAt(index * channels + channel)),
    ),
  };
}

export const pcm: Codec<'audio'> = {
  kind: 'audio',
  matches: ({ encoding }) => encoding === 'audio/pcm',
  isKeyframe: unlessFlaggedDelta,
  decoder:
    ({ schema }) =>
    (payload) =>
      decodePcm(schema, payload),
  check: ({ schema }, { length }) => lengthFault((bytes) => readPcmLayout(schema, bytes), length, 0),
  describe({ schema }, payload) {
    const { format, rateHz, channels, length } = readPcmLayout(schema, payload.length);
    return { sample_format: format, rate_hz: rateHz, channels, samples: length };
  },
  layoutKeys: [
    { key: 'sample_format', label: 'Sample format', options: PCM_FORMATS },
    { key: 'rate_hz', label: 'Sample rate', unit: 'Hz' },
    { key: 'channels', label: 'Channels, interleaved' },
  ],
};
