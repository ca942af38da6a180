import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from '#test/support/environment.ts';
import { History } from './history.ts';

it('opens the sample of version 1 whole', () => {
  const { records, problem } = new History(join(ROOT, 'test/formats/home-v1/approvals.json'));
  expect(problem).toBeUndefined();
  expect(records).toMatchObject([
    { operator: 'Night shift', standing: { durationMs: 600_000 }, outcome: { state: 'completed' } },
  ]);
});
