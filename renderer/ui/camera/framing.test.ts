import { Box3, PerspectiveCamera, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { boundsOf, frameBox, GrowingBox } from './framing.ts';

const box = (min, max) => new Box3(new Vector3(...min), new Vector3(...max));

test.each([0.5, 1, 3])('a fitted box fills a view of aspect %s without leaving it', (aspect) => {
  const toCamera = new Vector3(-1, -2, 1.5).normalize();
  const { target, distance } = frameBox(box([-4, -6, 0], [13, 6, 5]), toCamera, 36, aspect);
  const camera = new PerspectiveCamera(36, aspect);
  camera.up.set(0, 0, 1);
  camera.position.copy(target).addScaledVector(toCamera, distance);
  camera.lookAt(target);
  camera.updateMatrixWorld();
  const seen = [-4, 13].flatMap((x) =>
    [-6, 6].flatMap((y) => [0, 5].map((z) => new Vector3(x, y, z).project(camera))),
  );
  const reach = Math.max(...seen.flatMap(({ x, y }) => [Math.abs(x), Math.abs(y)]));
  expect(reach).toBeGreaterThan(0.9);
  expect(reach).toBeLessThan(1);
});

test('what is absurdly far, or not a number, has no say in the bounds', () => {
  const near = box([0, 0, 0], [1, 1, 1]);
  expect(boundsOf([near, box([0, 0, 0], [1e300, 0, 0]), box([NaN, 0, 0], [1, 1, 1]), new Box3()])).toEqual(
    near,
  );
});

test('a growing box ignores noise and never shrinks', () => {
  const growing = new GrowingBox();
  expect(growing.box.isEmpty()).toBe(false);
  const changes = [10, 10.1, 2, 15].map((x) => growing.include(box([1, 1, 1], [x, 2, 2])));
  expect(changes).toEqual([true, false, false, true]);
  expect(growing.box).toEqual(box([1, 1, 1], [15, 2, 2]));
});
