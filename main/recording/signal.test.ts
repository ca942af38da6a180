import { expect, it } from 'vitest';
import { memoryTables } from '#test/support/folds.ts';
import { Signal } from './signal.ts';

it('takes ever fewer pages as it runs on, and still shows a one-sample spike without reading every frame', () => {
  const tables = memoryTables();
  const signal = new Signal(tables, [], 0);
  const sizes = [2e6, 6e6, 8e6].map((end) => {
    while (signal.end < end) signal.add(signal.end, signal.end === 1_234_567 ? 9 : 0);
    return tables.pages.write('');
  });
  expect(sizes[2] - sizes[1]).toBeLessThan(0.3 * sizes[0]);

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
