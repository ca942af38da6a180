import { expect, test } from 'vitest';
import { tellingParts } from './telling-parts.ts';

const told = (...labels) =>
  tellingParts(labels).map((parts) => parts.map(({ text, isTelling }) => (isTelling ? text : '…')).join(''));

test('keeps the parts of a name that tell lines apart, wherever they are', () => {
  expect(told('state.arm.position[0]', 'state.arm.position[1]', 'state.arm.velocity[0]')).toEqual([
    '….position[0]',
    '….position[1]',
    '….velocity…',
  ]);
  expect(told('wheel_left_speed_mps', 'wheel_right_speed_mps')).toEqual(['…_left…', '…_right…']);
  expect(told('a.b', 'a.b.c')).toEqual(['….b', '….c']);
});

test('loses no character', () => {
  const labels = ['rate(joints["a b"])  - 1', 'größe [x]', ''];
  expect(tellingParts(labels).map((parts) => parts.map(({ text }) => text).join(''))).toEqual(labels);
});
