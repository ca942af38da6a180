import { encode } from 'fast-png';
import { expect, test } from 'vitest';
import { jpegDeclaring } from '#test/support/pictures.ts';
import { checkJpegSize } from './jpeg.ts';
import { readRawLayout } from './raw-image.ts';

test('takes a JPEG up to the limits, and refuses a larger one by its header', () => {
  expect(() => checkJpegSize(jpegDeclaring(16_384, 4096))).not.toThrow();
  expect(() => checkJpegSize(jpegDeclaring(16_385, 8))).toThrow('16385×8 is past the limit');
  expect(() => checkJpegSize(jpegDeclaring(8193, 8192))).toThrow('64 megapixels');
});

test('refuses another format under the name of JPEG, which a browser would decode', () => {
  const png = encode({ width: 1, height: 1, data: new Uint8Array(4) });
  expect(() => checkJpegSize(Buffer.concat([png, jpegDeclaring(8, 8)]))).toThrow('not a JPEG');
});

test('refuses a raw layout past the limits', () => {
  expect(() => readRawLayout({ format: 'rgb8', width: 9000, height: 9000 }, Infinity)).toThrow(
    '64 megapixels',
  );
});
