import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { segmentStart } from '#main/recording/segment-run.ts';
import { scratchFolder } from '../support/processes.ts';
import { dataService, incompressible, recordedSession } from '../support/recorded-session.ts';
import { holds, PATIENT } from './holds.ts';

const FRAME_BYTES = 256 * 1024;
const BUDGET = 40 * FRAME_BYTES;
/** A frame, the context of a new segment, and the end of the one before. */
const MOST_PER_STEP = 5 * FRAME_BYTES;

const WEIGHTS = { begin: 4, write: 12, end: 3, keep: 1, unkeep: 1, open: 2, close: 1, choose: 2, budget: 1 };
const steps = fc.array(
  fc.record({
    what: fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([what, weight]) => Array(weight).fill(what))),
    which: fc.nat(1000),
    amount: fc.integer({ min: 1, max: 12 }),
  }),
  { minLength: 25, maxLength: 45 },
);
const PAYLOAD = incompressible(FRAME_BYTES);

/** Every segment on the disk, by its path. */
function segmentsIn(library) {
  const ids = readdirSync(library).filter((id) => !id.startsWith('.'));
  return new Map(
    ids.flatMap((id) => {
      const names = readdirSync(join(library, id)).filter((name) => segmentStart(name) !== undefined);
      return names.sort().map((name, at) => {
        const path = join(library, id, name);
        return [
          path,
          { id, bytes: statSync(path).size, untilNs: segmentStart(names[at + 1] ?? '') ?? Infinity },
        ];
      });
    }),
  );
}

/** Two studios share a home: one records, and the other has recordings open. Returns how many segments went. */
async function live(list) {
  const home = scratchFolder();
  const library = join(home, 'recordings');
  const [service, reader] = [dataService(), dataService()];
  await Promise.all([service, reader].map((each) => each.openLibrary(home, BUDGET)));
  const [sessions, kept, open, chosen] = [new Map(), new Set(), new Set(), new Map()];
  let [budgetBytes, begun, deleted] = [BUDGET, 0, 0];
  const begin = () =>
    sessions.set(`r${++begun}`, recordedSession({ service, sourceId: `r${begun}`, place: 'library' }).open());
  begin();

  async function check(change) {
    const before = segmentsIn(library);
    const announced = await change();
    const after = segmentsIn(library);
    const gone = [...before].flatMap(([path, segment]) => (after.has(path) ? [] : segment));
    const sum = (segments) => segments.reduce((total, { bytes }) => total + bytes, 0);
    const counted = [...after.values()].filter(({ id }) => !kept.has(id) && /^r\d/.test(id));
    deleted += gone.length;
    if (announced) expect(sum(gone)).toBe(announced.bytes);
    if (gone.length === 0) return;
    // Not even the last to go could have stayed.
    expect(sum(counted) + Math.max(...gone.map(({ bytes }) => bytes))).toBeGreaterThan(budgetBytes);
    for (const { id, untilNs } of gone) {
      expect([id, kept.has(id), open.has(id)]).toEqual([expect.stringMatching(/^r\d/), false, false]);
      if (sessions.has(id)) expect(untilNs).toBeLessThan(Infinity);
      const range = chosen.get(id);
      if (range && untilNs > range.fromNs) range.isOutlived = true;
    }
    if (open.size + chosen.size + sessions.size <= 1 && sessions.size === 1)
      expect(sum(counted)).toBeLessThanOrEqual(budgetBytes + MOST_PER_STEP);
  }

  /** A range that has been chosen is either still in its recording, or has been kept. */
  async function end(id) {
    await sessions.get(id).close();
    sessions.delete(id);
    const { isOutlived, fromNs, toNs } = chosen.get(id) ?? {};
    const copy = expect.objectContaining({ keptAs: 'The chosen range', durationNs: toNs - fromNs });
    if (isOutlived) expect(service.onDisk().entries).toContainEqual(copy);
    chosen.delete(id);
  }

  for (const { what, which, amount } of list) {
    const pick = (ids) => [...ids][which % [...ids].length];
    const liveId = pick([...sessions.keys()]);
    const session = sessions.get(liveId);
    const listed = service.onDisk().entries.filter(({ id }) => /^r\d/.test(id));
    const closedId = pick(listed.flatMap(({ id }) => (sessions.has(id) || open.has(id) ? [] : id)));
    if (what === 'begin') await check(() => void begin());
    if (what === 'write' && session)
      for (let frame = 0; frame < amount; frame++)
        await check(() => {
          session.wait(100);
          session.frame(PAYLOAD, { channel_id: 2 });
        });
    if (what === 'end' && session) await check(() => end(liveId));
    if (what === 'keep' && listed.length > 0) {
      const { id } = pick(listed);
      service.keepRecording(id, 'Mine');
      kept.add(id);
    }
    if (what === 'unkeep' && kept.size > 0)
      await check(async () => {
        const recordingId = pick(kept);
        const deletion = await service.previewDeletion({ kind: 'unkeep', recordingId });
        kept.delete(recordingId);
        await service.unkeepRecording(recordingId);
        return deletion;
      });
    if (what === 'open' && closedId) {
      await reader.read(closedId, join(library, closedId));
      open.add(closedId);
    }
    if (what === 'close' && open.size > 0) {
      const id = pick(open);
      open.delete(id);
      await reader.close(id);
    }
    if (what === 'choose' && session && !chosen.get(liveId)) {
      const range = { fromNs: session.query('extent').fromNs, toNs: session.timeNs };
      service.chooseRange(liveId, range);
      chosen.set(liveId, { ...range });
    }
    if (what === 'budget')
      await check(async () => {
        budgetBytes = BUDGET * (0.4 + amount / 10);
        const deletion = await service.previewDeletion({ kind: 'budget', bytes: budgetBytes });
        await service.setBudget(budgetBytes);
        return deletion;
      });
  }
  for (const id of sessions.keys()) await end(id);
  for (const id of open) await reader.close(id);
  rmSync(home, { recursive: true });
  return deleted;
}

it('deletes only what the budget needs, and nothing that is kept, open or chosen', PATIENT, async () => {
  let deleted = 0;
  await holds(
    fc.asyncProperty(steps, async (list) => void (deleted += await live(list))),
    20,
  );
  expect(deleted).toBeGreaterThan(100);
});
