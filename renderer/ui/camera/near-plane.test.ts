import { Vector3 } from 'three';
import { expect, it } from 'vitest';
import { clipToNear } from './near-plane.ts';

const clipped = (...points) =>
  clipToNear(
    points.map((point) => new Vector3(...point)),
    1,
  ).map((point) => point.toArray());

it('cuts a polygon where it passes behind the near plane', () => {
  expect(clipped([0, 0, -3], [4, 0, 1], [0, 4, 1])).toEqual([
    [0, 0, -3],
    [2, 0, -1],
    [0, 2, -1],
  ]);
});

it('keeps a segment that is all in front, and drops one that is all behind', () => {
  expect(clipped([0, 0, -2], [1, 0, -5])).toHaveLength(2);
  expect(clipped([0, 0, 2], [1, 0, 0])).toEqual([]);
});
