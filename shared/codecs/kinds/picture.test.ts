import { expect, test } from 'vitest';
import { checkRawLayout, readColors, readScalars } from './picture.ts';

const layout = (format, width, height, stride) => ({ format, width, height, stride, isLittleEndian: true });
const RED = [254, 0, 0, 255];

test.each([
  ['rgba8', [1, 2, 3, 0, 4, 5, 6, 0], [1, 2, 3, 255, 4, 5, 6, 255]],
  ['bgra8', [1, 2, 3, 0, 4, 5, 6, 0], [3, 2, 1, 255, 6, 5, 4, 255]],
  ['mono8', [7, 9], [7, 7, 7, 255, 9, 9, 9, 255]],
  ['uyvy', [90, 81, 240, 81], [...RED, ...RED]],
  ['yuyv', [16, 128, 235, 128], [0, 0, 0, 255, 255, 255, 255, 255]],
])('reads the colours of %s', (format, bytes, rgba) => {
  expect([...readColors(Uint8Array.from(bytes), layout(format, 2, 1, bytes.length))]).toEqual(rgba);
});

test.each(['rggb', 'bggr', 'gbrg', 'grbg'])(
  'gives every pixel of an even %s mosaic one colour',
  (pattern) => {
    const level = { r: 200, g: 100, b: 50 };
    const mosaic = Uint8Array.from({ length: 12 }, (_, at) => level[pattern[2 * ((at >> 2) % 2) + (at % 2)]]);
    expect([...readColors(mosaic, layout(`bayer_${pattern}8`, 3, 3, 4))]).toEqual(
      Array.from({ length: 9 }, () => [200, 100, 50, 255]).flat(),
    );
  },
);

test('reads millimetres as metres, and 0 as no data', () => {
  const payload = new Uint8Array(Uint16Array.of(1500, 0).buffer);
  expect([...readScalars(payload, layout('depth16', 2, 1, 4))]).toEqual([1.5, NaN]);
});

test('refuses a row that ends in half a pair, and a picture of no size', () => {
  expect(() => checkRawLayout(layout('uyvy', 3, 1, 6), 6)).toThrow('at least the 8 bytes');
  expect(() => checkRawLayout(layout('mono8', 0, 0, 0), 0)).toThrow('cannot be 0×0');
});
