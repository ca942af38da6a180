import { expect, test } from 'vitest';
import { StatusSequence } from './status-sequence.ts';

test('acknowledges nothing beyond a gap, and takes each number once', () => {
  const sequence = new StatusSequence();
  expect([1, 3, 3, 1].map((seq) => sequence.accept(seq))).toEqual([true, true, false, false]);
  expect(sequence.acknowledged).toBe(1);
  sequence.accept(2);
  expect(sequence.acknowledged).toBe(3);
});

test('moves on from a number that the world never sends', () => {
  const sequence = new StatusSequence();
  for (let seq = 2; seq <= 2000; seq++) sequence.accept(seq);
  expect(sequence.acknowledged).toBe(2000);
});
