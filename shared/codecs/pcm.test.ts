import { expect, it } from 'vitest';
import { levelDb } from './kinds/sound.ts';
import { decodePcm } from './pcm.ts';

const decode = (sample_format, bytes, channels = 1) =>
  decodePcm({ rate_hz: 8000, channels, sample_format }, Uint8Array.from([0, ...bytes]).subarray(1));

it.each([
  ['s16le', [0x00, 0x40]],
  ['S16_LE', [0x00, 0x40]],
  ['int16', [0x00, 0x40]],
  ['pcm_s16be', [0x40, 0x00]],
  ['s32le', [0, 0, 0, 0x40]],
  ['float32', [0, 0, 0, 0x3f]],
  ['u8', [192]],
])('reads half of full scale in %s', (format, bytes) => {
  expect([...decode(format, bytes).channels[0]]).toEqual([0.5]);
});

it('separates interleaved channels', () => {
  expect(decode('u8', [192, 64, 128, 0], 2).channels.map((samples) => [...samples])).toEqual([
    [0.5, 0],
    [-0.5, -1],
  ]);
});

it('gives the level in dB below full scale', () => {
  expect(levelDb(decode('u8', [192, 64]))).toBeCloseTo(-6.02, 2);
  expect(levelDb(decode('u8', []))).toBe(-Infinity);
});

it('names what it cannot read', () => {
  expect(() => decode('mulaw', [1])).toThrow('sample_format');
  expect(() => decode('s16le', [1, 2, 3])).toThrow('3 bytes are not a whole number');
});
