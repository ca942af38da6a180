import { Box3, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { directionOf, UP_AXES, upOfBoxes, upOfFrame, uprightFrom } from './up-axis.ts';

const box = (centre, size) => new Box3().setFromCenterAndSize(new Vector3(...centre), new Vector3(...size));
const furniture = (floor) =>
  [1, 0.4, 2, 0.7].map((height, at) => box([3 * at, at * at, floor + height / 2], [1 + at, 0.5, height]));

test.each(UP_AXES)('finds that %s is up, and turns it to z without mirroring', (up) => {
  const turn = uprightFrom(up);
  expect(turn.determinant()).toBe(1);
  expect(directionOf(up).applyMatrix4(turn).z).toBe(1);
  for (const floor of [0, 64])
    expect(upOfBoxes(furniture(floor).map((each) => each.applyMatrix4(turn.clone().invert())))).toBe(up);
});

test('takes the face at zero for the floor where all walls are of one height', () => {
  expect(upOfBoxes([0, 1, 2, 3].map((at) => box([3 * at + 5, at * at + 1, -1], [1, 1, 2])))).toBe('-z');
});

test('guesses nothing from the limbs of a body that moves in one plane, or from two things', () => {
  expect(upOfBoxes([0, 1, 2, 3].map((at) => box([at, 0, 1 + at / 3], [0.3, 0.1, 0.2])))).toBeUndefined();
  expect(upOfBoxes(furniture(0).slice(0, 2))).toBeUndefined();
});

test('reads the suffix of a frame', () => {
  expect(['odom_ned', 'camera_depth_optical_frame', 'planned'].map(upOfFrame)).toEqual([
    '-z',
    '-y',
    undefined,
  ]);
});
