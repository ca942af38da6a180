import { expect, test } from 'vitest';
import { backProjection } from './back-projection.ts';

const backProject = (payload, schema) => backProjection.decoder({ schema })(payload);
const floats = (values) => new Uint8Array(Float32Array.from(values).buffer);
const CAMERA = { format: 'depth32f', width: 2, height: 2, fov_y_rad: Math.PI / 2 };

test('projects along the optical axis from the top left, and skips pixels with no data', () => {
  expect([...backProject(floats([2, 0, NaN, 4]), CAMERA).points]).toEqual([2, 1, 1, 4, -2, -2]);
});

test('honours the stride and z-forward axes', () => {
  const schema = { ...CAMERA, stride: 12, camera_axes: 'z-forward' };
  expect([...backProject(floats([2, 0, 7, 0, 4, 7]), schema).points]).toEqual([-1, -1, 2, 2, 2, 4]);
});

test('thins a large image', () => {
  const { points } = backProject(floats(Array(1280 * 720).fill(1)), { ...CAMERA, width: 1280, height: 720 });
  expect(points.length / 3).toBe(640 * 360);
});

test.each([undefined, 0, Math.PI, '1'])('refuses %s as a field of view', (fov_y_rad) => {
  expect(() => backProject(floats([1, 1, 1, 1]), { ...CAMERA, fov_y_rad })).toThrow('field of view');
});
