import { Matrix4, Ray, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { uprightFrom } from '#shared/model/up-axis.ts';
import { levelAlong, poseIn } from './picking.ts';

// A frame at (10, 0, 1) that faces along the fixed frame's y.
const stageFromBase = new Matrix4().makeRotationZ(Math.PI / 2).setPosition(10, 0, 1);

test('gives a pose in the form’s frame, to the millimetre and with no negative zero', () => {
  const point = new Vector3(10.0001, 2.00049, 1.5);
  expect(poseIn('base', stageFromBase, { point, up: 'z', q: [1, 0, 0, 0] })).toEqual({
    frame: 'base',
    p_m: [2, 0, 0.5],
    q: [1, 0, 0, 0],
  });
  expect(poseIn('base', stageFromBase, { point, up: 'z', towards: point.clone().setX(5) }).q).toEqual([
    0, 0, 0.707107, 0.707107,
  ]);
});

test('meets a height of the form’s frame, or nothing when looking away', () => {
  const looking = (z) => new Ray(new Vector3(3, 4, 9), new Vector3(0, 0, z));
  expect(levelAlong(looking(-1), stageFromBase, [7, 7, 0.5], 'z').toArray()).toEqual([3, 4, 1.5]);
  expect(levelAlong(looking(1), stageFromBase, [7, 7, 0.5], 'z')).toBeUndefined();
});

test('keeps the height, and turns about the up axis, in a world whose y is up', () => {
  const stageFromWorld = uprightFrom('y');
  const point = levelAlong(
    new Ray(new Vector3(3, 4, 90), new Vector3(0, 0, -1)),
    stageFromWorld,
    [0, 64, 0],
    'y',
  );
  expect(poseIn('world', stageFromWorld, { point, up: 'y', towards: point.clone().setY(9) })).toEqual({
    frame: 'world',
    p_m: [3, 64, -4],
    q: [0, 0.707107, 0, 0.707107],
  });
});
