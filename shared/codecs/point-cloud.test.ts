import { expect, test } from 'vitest';
import { readPointCloud } from './point-cloud.ts';

const floats = (...values) => new Uint8Array(Float32Array.from(values.flat()).buffer);

test('leaves out and counts points that are not finite', () => {
  const payload = floats([0, 0, 0], [NaN, 0, 0], [Infinity, 1, 1], [1, Infinity, -Infinity], [3e38, 3e38, 1]);
  expect(readPointCloud(payload, {})).toEqual({
    points: Float32Array.of(0, 0, 0, 3e38, 3e38, 1),
    invalid: 3,
  });
});

test('reads a payload at an odd offset, in either byte order', () => {
  const odd = Uint8Array.of(9, ...floats([1, 2, 3])).subarray(1);
  expect([...readPointCloud(odd, {}).points]).toEqual([1, 2, 3]);
  expect([...readPointCloud(odd.reverse(), { byte_order: 'big' }).points]).toEqual([3, 2, 1]);
});

test('refuses part of a point', () => {
  expect(() => readPointCloud(new Uint8Array(16), {})).toThrow('16 bytes');
});
