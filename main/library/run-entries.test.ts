import { expect, test } from 'vitest';
import { entriesWithRuns } from './run-entries.ts';

const entry = (id, fromS, toS, more = {}) => ({
  ...{ id, world: 'Depot', epochMs: 5000, startedMs: 5000 + fromS * 1e3, durationNs: (toS - fromS) * 1e9 },
  ...more,
});

test('a kept episode is no run of its own while its recording holds all of it', () => {
  const kept = { keptAs: 'Episode' };
  const entries = [
    entry('flight', 10, 60),
    entry('copy', 20, 22, kept),
    entry('outlived', 9, 12, kept),
    entry('of another', 20, 22, { ...kept, epochMs: 5001 }),
    entry('incident', 0, 5, { ...kept, isAutomatic: true }),
    entry('shift', 0, 90, { isShift: true }),
  ];
  expect(entriesWithRuns(entries).map(({ id }) => id)).toEqual(['flight', 'outlived', 'of another']);
});
