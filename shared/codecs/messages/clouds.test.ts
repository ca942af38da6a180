import { expect, test } from 'vitest';
import { readFoxgloveCloud, readRosCloud } from './clouds.ts';

const fields = (bytes, type) => ['x', 'y', 'z'].map((name, at) => ({ name, offset: at * bytes, ...type }));
const placesOf = ({ points, origin }) => [...points].map((value, at) => value + origin[at % 3]);
const near = (values) => values.map((value) => expect.closeTo(value, 3));

test('keeps the millimetres of float64 points in map coordinates', () => {
  const places = [500_001.234, 5_400_000.567, 3.21, 500_020.001, 5_399_990.002, -1];
  const data = new Uint8Array(new Float64Array([NaN, NaN, NaN, ...places]).buffer);
  const cloud = readRosCloud({
    data,
    fields: fields(8, { datatype: 8 }),
    width: 3,
    height: 1,
    point_step: 24,
  });
  expect(placesOf(cloud)).toEqual(near(places));
});

test('keeps the millimetres of a cloud whose pose is in map coordinates', () => {
  const cloud = readFoxgloveCloud({
    data: new Uint8Array(new Float32Array([1.001, 0, 0]).buffer),
    fields: fields(4, { type: 7 }),
    point_stride: 12,
    pose: { position: { x: 500_000.25, y: 5_400_000.123, z: 0 }, orientation: { x: 0, y: 0, z: 1, w: 0 } },
  });
  expect(placesOf(cloud)).toEqual(near([499_999.249, 5_400_000.123, 0]));
});
