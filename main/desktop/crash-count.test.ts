import { expect, it } from 'vitest';
import { countCrashes } from './crash-count.ts';

it('counts the crashes of the last minute only', () => {
  let nowMs = 0;
  const noteCrash = countCrashes(() => nowMs);
  const counts = [0, 10, 20, 75, 200].map((seconds) => ((nowMs = seconds * 1000), noteCrash()));
  expect(counts).toEqual([1, 2, 3, 2, 1]);
});
