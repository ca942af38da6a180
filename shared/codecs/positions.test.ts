import { expect, test } from 'vitest';
import { findPositions } from './positions.ts';

test('finds poses, vectors of metres and names, each in its nearest frame', () => {
  const { positions, names } = findPositions({
    frame: 'base',
    goal: { frame: 'map', p_m: [1, 2, 3], q: [0, 0, 1, 0] },
    path_m: [[4, 5, 6]],
    size_m: [1, 1, 1],
    v_mps: [1, 0, 0],
    entity: 'crate',
  });
  expect(positions).toEqual([
    { keys: ['goal', 'p_m'], p_m: [1, 2, 3], q: [0, 0, 1, 0], frame: 'map', isPlace: true },
    { keys: ['path_m', '0'], p_m: [4, 5, 6], frame: 'base', isPlace: true },
    { keys: ['size_m'], p_m: [1, 1, 1], frame: 'base', isPlace: false },
  ]);
  expect(names).toEqual(['crate']);
});

test('stops early in a huge value', () => {
  expect(findPositions({ path_m: Array(1e6).fill([1, 2, 3]) }).positions.length).toBeLessThan(2000);
});
