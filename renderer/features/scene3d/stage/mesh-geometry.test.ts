import { expect, test } from 'vitest';
import { facesOutwards } from './mesh-geometry.ts';

const wedge = (triangles) => ({
  vertices: new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1]),
  triangles: new Uint32Array(triangles),
  centre: [0.5, 0.5, 0.5],
  size: [1, 1, 1],
});

test('keeps the backs of a mesh that is inside out, or only a sheet', () => {
  const outwards = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3];
  expect([outwards, outwards.toReversed(), [1, 2, 3]].map(wedge).map(facesOutwards)).toEqual([
    true,
    false,
    false,
  ]);
});
