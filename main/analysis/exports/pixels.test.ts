import { encode } from 'fast-png';
import { expect, test } from 'vitest';
import { compressedPicture } from '#shared/codecs/compressed-picture.ts';
import { decompress } from './pixels.ts';

const pixelsOf = (png) => [...decompress(compressedPicture(png)).data];
const declaring = (side, png) => {
  const file = Buffer.from(png);
  for (const at of [16, 20]) file.writeUInt32BE(side, at);
  return file;
};

test.each([
  [{ channels: 3, data: Uint8Array.of(255, 255, 255, 0, 0, 0) }],
  [{ channels: 1, depth: 16, data: Uint16Array.of(65_535, 0) }],
  [{ channels: 1, depth: 1, data: Uint8Array.of(0b1000_0000) }],
  [{ channels: 1, data: Uint8Array.of(1, 0), palette: [0, 255].map((level) => [level, level, level]) }],
])('decodes a PNG of %j', (image) => {
  expect(pixelsOf(encode({ width: 2, height: 1, ...image }))).toEqual([255, 255, 255, 255, 0, 0, 0, 255]);
});

test('refuses a PNG that declares too much, one that holds more than it declares, and any other format', () => {
  const png = encode({ width: 100, height: 100, data: new Uint8Array(40_000) });
  expect(() => compressedPicture(declaring(30_000, png))).toThrow('30000×30000 is past the limit');
  expect(() => pixelsOf(declaring(1, png))).toThrow('not a PNG that can be decoded');
  expect(() => compressedPicture(Buffer.from('GIF89a'))).toThrow('neither a JPEG nor a PNG');
});
