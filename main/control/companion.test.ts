import { expect, test } from 'vitest';
import { numbersIn } from './companion.ts';

test('copies every number that a dataset would take from a gripper, and no text', () => {
  const numbers = { width_m: 0.02, q_rad: [0, 1], pads: { left: { force_n: 3 } } };
  const more = { phase: 'idle', isHeld: true, holds: { name: 'cup' }, pads: { ...numbers.pads, make: 'x' } };
  expect(numbersIn({ ...numbers, ...more })).toEqual(numbers);
  expect(numbersIn({ phase: 'idle' })).toBeUndefined();
});
