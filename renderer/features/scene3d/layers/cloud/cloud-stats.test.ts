import { Matrix4 } from 'three';
import { expect, test } from 'vitest';
import { steadyRange, measureCloud } from './cloud-stats.ts';

test('a stray point stretches neither the fit nor the colours', () => {
  const points = Float32Array.from([1e30, 0, 1e30, ...Array(500).fill([3, 0, 4]).flat()]);
  const { bounds, height, distance } = measureCloud(points, new Matrix4().makeTranslation(0, 0, 1));
  expect([bounds.max.toArray(), height, distance]).toEqual([
    [3, 0, 5],
    [5, 5],
    [5, 5],
  ]);
});

test('a colour range has round ends, and changes only when it no longer suits', () => {
  const held = steadyRange([-0.02, 4.81], undefined);
  expect(held).toEqual([expect.closeTo(0), 5]);
  expect(steadyRange([0.3, 5.2], held)).toBe(held);
  expect(steadyRange([0, 9], held)).toEqual([0, 9]);
  const [least, most] = steadyRange([2, 2], held);
  expect(most).toBeGreaterThan(least);
});
