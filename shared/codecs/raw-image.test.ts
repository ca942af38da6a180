import { expect, it } from 'vitest';
import { readColors, readScalars } from './kinds/picture.ts';
import { readRawLayout } from './raw-image.ts';

const MONO = { format: 'mono16', width: 3, height: 2, stride: 8 };
const atOddOffset = (bytes) => Uint8Array.from([0xff, ...bytes]).subarray(1);
const scalars = (schema, payload) => [...readScalars(payload, readRawLayout(schema, payload.length))];

it('skips the padding of each row, wherever the payload begins', () => {
  const payload = atOddOffset([1, 0, 2, 0, 0, 1, 9, 9, 4, 0, 5, 0, 0xff, 0xff, 9, 9]);
  expect(scalars(MONO, payload)).toEqual([1, 2, 256, 4, 5, 65535]);
  expect(scalars({ ...MONO, byte_order: 'big' }, payload).slice(0, 3)).toEqual([256, 512, 1]);
});

it('reads 0, NaN and infinity as no depth', () => {
  const payload = new Uint8Array(Float32Array.of(0.499, 0, NaN, Infinity).buffer);
  expect(scalars({ format: 'depth32f', width: 4, height: 1 }, payload)).toEqual([
    Math.fround(0.499),
    NaN,
    NaN,
    NaN,
  ]);
});

it('swaps red and blue for bgr8', () => {
  expect([
    ...readColors(Uint8Array.of(1, 2, 3), readRawLayout({ format: 'bgr8', width: 1, height: 1 }, 3)),
  ]).toEqual([3, 2, 1, 255]);
});

it.each([
  [MONO, 15, 'has 15 bytes'],
  [{ ...MONO, stride: 5 }, 16, 'at least the 6 bytes'],
  [{ format: 'mono16' }, 16, 'width and height'],
  [{ ...MONO, format: 'yuv' }, 16, 'format'],
  [{ ...MONO, width: 100_000 }, 16, 'past the limit'],
])('refuses %j with %i bytes', (schema, bytes, cause) => {
  expect(() => readRawLayout(schema, bytes)).toThrow(cause);
});
