import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { MIB } from '#shared/base/limits.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { segmentName } from '../recording/segment-run.ts';
import { Library } from './library.ts';

const BUDGET = 16 * MIB;

it('deletes a segment before its space is needed, since its file closes a moment later', () => {
  const [home, writeBytes] = [scratchFolder(), MIB / 8];
  let [writtenBytes, heldAtDeletion] = [0, undefined];
  const library = new Library(home, BUDGET, () => (heldAtDeletion ??= writtenBytes));
  const folder = library.folder('live');
  const outcome = { actions: 0, failed: 0, eStops: 0, takeovers: 0 };
  folder.writeSummary({
    epochMs: 0,
    toNs: 0,
    outcome,
    holds: [],
    writer: { pid: process.pid, seenMs: Date.now() },
  });
  for (; writtenBytes <= BUDGET; writtenBytes += writeBytes) {
    library.makeRoom(folder, writeBytes);
    appendFileSync(join(folder.path, segmentName(Math.floor(writtenBytes / MIB))), Buffer.alloc(writeBytes));
  }
  expect(heldAtDeletion + writeBytes).toBeLessThanOrEqual(BUDGET);
  expect(heldAtDeletion).toBeGreaterThan(0.97 * BUDGET);
});
