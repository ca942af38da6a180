import fc from 'fast-check';
import { expect, it } from 'vitest';
import { alignActions } from './action-alignment.ts';
import { risingAnchors, timeInB } from './linked-time.ts';

/** `m1` is an action of type `m` with params `1`. */
const run = (keys: string[]) => keys.map((key) => ({ type: key.charAt(0), key }));
const aligned = (a: string, b: string) =>
  [...alignActions(run(a.split(' ')), run(b.split(' ')))]
    .map(([x, y]) => `${x?.key ?? '-'}/${y?.key ?? '-'}`)
    .join(' ');

it.each([
  ['an inserted action of the same type', 'm1 m2 m3', 'm1 m9 m2 m3', 'm1/m1 -/m9 m2/m2 m3/m3'],
  ['a missing first action', 'm1 m2 m3', 'm2 m3', 'm1/- m2/m2 m3/m3'],
  ['changed params', 'm1 m2 s0', 'm1 m7 s0', 'm1/m1 m2/m7 s0/s0'],
  ['an insertion among changed params', 'm1 m2', 's0 m3 m4', '-/s0 m1/m3 m2/m4'],
  ['another type in the same place', 'm1 g1 m2', 'm1 s0 m2', 'm1/m1 g1/- -/s0 m2/m2'],
])('aligns across %s', (_, a, b, expected) => {
  expect(aligned(a, b)).toBe(expected);
});

it('finds the runs again after fifty extra actions in a long one', () => {
  const a = run(Array.from({ length: 5000 }, (_, index) => `m${index}`));
  const b = a.toSpliced(2000, 0, ...run(Array.from({ length: 50 }, (_, index) => `mx${index}`)));
  expect([...alignActions(a, b)].filter(([x, y]) => x !== y)).toHaveLength(50);
});

it('gives every action of both runs once, in order, and pairs only one type', () => {
  const keys = fc.array(fc.constantFrom('m1', 'm2', 'm3', 's0', 'g1'), { maxLength: 300, size: 'max' });
  fc.assert(
    fc.property(keys.map(run), keys.map(run), (a, b) => {
      const pairs = [...alignActions(a, b)];
      expect([0, 1].map((side) => pairs.flatMap((pair) => pair[side] ?? []))).toEqual([a, b]);
      expect(pairs.filter(([x, y]) => x && y && x.type !== y.type)).toEqual([]);
    }),
    { seed: 1, numRuns: 30 },
  );
});

it('links times in proportion between anchors, and never backwards', () => {
  const anchors = risingAnchors([
    [200, 500],
    [100, 300],
    [150, 250],
  ]);
  expect([50, 100, 150, 260].map((aNs) => timeInB(anchors, aNs))).toEqual([250, 300, 400, 560]);
});
