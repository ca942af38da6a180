import { expect, it } from 'vitest';
import { Signal } from './signal.ts';
import { toSnapshot } from './snapshot.ts';

it('takes no more memory as it runs on, and still shows a one-sample spike without reading every frame', () => {
  const signal = new Signal([], 0);
  const sizes = [2e6, 8e6].map((end) => {
    while (signal.end < end) signal.add(signal.end, signal.end === 1_234_567 ? 9 : 0);
    return toSnapshot(signal).length;
  });
  expect(sizes[1]).toBeLessThan(1.1 * sizes[0]);

  const [from, to] = [1_100_000, 1_300_000];
  const values = [];
  let rawFrames = 0;
  const columns = signal.columnsFor(to - from, 2000);
  signal.sample(
    from,
    to,
    columns,
    (start, stop) => (rawFrames += stop - start),
    (_, value) => values.push(value),
  );
  expect(values).toContain(9);
  expect(rawFrames).toBeLessThan(1000);
}, 30_000);
