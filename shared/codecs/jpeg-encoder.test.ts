import { createHash } from 'node:crypto';
import { decode } from 'jpeg-js';
import { expect, test } from 'vitest';
import { JpegEncoder } from './jpeg-encoder.ts';

const [WIDTH, HEIGHT] = [60, 43];
const grey = (value) => [value, value, value];

test.each([
  ['colour gradients', (x, y) => [4 * x, 5 * y, 255 - 2 * x - 2 * y], 2.5],
  ['saturated blocks', (x, y) => [(x >> 4) % 2, (y >> 4) % 2, x >> 5].map((bit) => 255 * bit), 1.5],
  ['the finest checkerboard', (x, y) => grey(255 * ((x + y) % 2)), 4],
  ['noise', (x, y) => grey(createHash('md5').update(`${x} ${y}`).digest()[0]), 4],
])('another decoder reads back %s', (_name, colourAt, mostMeanError) => {
  const pixels = Array.from({ length: WIDTH * HEIGHT }, (_, at) =>
    colourAt(at % WIDTH, Math.floor(at / WIDTH)),
  );
  const rgb = Uint8Array.from(pixels.flat());
  const encoder = new JpegEncoder(WIDTH, HEIGHT);
  encoder.encode(rgb.toReversed());
  const picture = decode(encoder.encode(rgb), { formatAsRGBA: false, tolerantDecoding: false });
  expect([picture.width, picture.height]).toEqual([WIDTH, HEIGHT]);
  const error = rgb.reduce((sum, value, at) => sum + Math.abs(value - picture.data[at]), 0) / rgb.length;
  expect(error).toBeLessThan(mostMeanError);
});
