import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from '#test/support/environment.ts';
import { ApprovalHistory } from './history.ts';

it('opens the sample of version 1 whole', async () => {
  const history = new ApprovalHistory(join(ROOT, 'test/formats/home-v1/approvals.json'), () => {});
  await history.saved;
  const { records, problem } = history;
  expect(problem).toBeUndefined();
  expect(records).toMatchObject([
    { operator: 'Night shift', standing: { durationMs: 600_000 }, outcome: { state: 'completed' } },
  ]);
});
