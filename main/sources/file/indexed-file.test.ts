import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { verifyTables } from '#main/analysis/recording.ts';
import { IndexCache } from '#main/recording/index-cache.ts';
import { readWhole } from '#test/support/files.ts';
import { eventually } from '#test/support/links.ts';
import { asLog, chained, smallAudit } from '#test/support/logs.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { happenings, perform } from '#test/support/random-session.ts';
import { dataService, recordedSession } from '#test/support/recorded-session.ts';
import { everyPanelQuery, panelQueries } from '#test/support/panel-queries.ts';

/** A studio in which even the smallest file is indexed. */
async function studioAt(home, options = {}) {
  const service = dataService({ indexes: { leastFileBytes: 1, ...options } });
  await service.openLibrary(home);
  let count = 0;
  return Object.assign(service, {
    /** `isIndexed` says whether all was known of the file before any of it was read. */
    async open(path) {
      const id = `file-${++count}`;
      const first = await service.read(id, path);
      const status = () => service.news.get(id)?.status;
      await eventually(() => expect(status()?.phase).toBe('read'));
      // An answer takes as many slices of time as the machine needs.
      const query = (name, args = {}, atNs = 'live') => {
        for (;;) {
          const answer = service.query(id, name, args, atNs);
          if (answer?.isComplete !== false) return answer;
        }
      };
      return {
        isIndexed: first.readBytes === first.totalBytes,
        status,
        query,
        id,
        close: () => service.close(id),
      };
    },
    async look(path) {
      const file = await this.open(path);
      await file.close();
      return file;
    },
  });
}

const indexesIn = (home) => readdirSync(join(home, 'indexes')).map((name) => join(home, 'indexes', name));
const auditLog = () => asLog(chained(smallAudit({ isBundle: true })));

function expectSameViews(file, whole, share) {
  // Lanes are estimated within a written chunk, and counted within an open one.
  whole.source.store.flush();
  for (const atNs of [Math.round(share * whole.source.endNs), whole.source.endNs])
    for (const [name, args] of everyPanelQuery())
      expect(file.query(name, args, atNs), name).toEqual(whole.query(name, args, atNs));
}

it('shows from the tables that it carries what a full reading shows', async () => {
  await fc.assert(
    fc.asyncProperty(happenings, fc.double({ min: 0, max: 1, noNaN: true }), async (list, share) => {
      const home = scratchFolder();
      const session = perform(recordedSession({ service: await studioAt(home) }), list);
      await session.close();
      const file = await (await studioAt(home)).open(session.place.file);
      expect(file.isIndexed).toBe(true);
      expectSameViews(file, await readWhole(session.place.file), share);
      await file.close();
    }),
    { seed: 5, numRuns: 15 },
  );
});

it('opens a flight recording from its tables, and forgets those of its check when it is deleted', async () => {
  const home = scratchFolder();
  const studio = await studioAt(home);
  const session = recordedSession({ service: studio, place: 'library' }).open();
  session.frame({ q: 1 });
  await session.close();
  expect((await studio.look(join(home, 'recordings', 'source'))).isIndexed).toBe(true);
  await verifyTables(join(home, 'recordings', 'source'), {
    indexes: new IndexCache(join(home, 'indexes'), { leastFileBytes: 1 }),
  });
  expect(indexesIn(home)).toHaveLength(1);
  studio.deleteRecording('source');
  await eventually(() => expect(indexesIn(home)).toEqual([]));
});

it('opens a log the second time from its index, with the same verdict and views', async () => {
  const [home, lines] = [scratchFolder(), chained(smallAudit({ isBundle: true }))];
  const path = asLog(lines.with(4, 'not a record'));
  const first = await (await studioAt(home)).look(path);
  const second = await (await studioAt(home)).open(path);
  onTestFinished(second.close);
  expect([first.isIndexed, second.isIndexed]).toEqual([false, true]);
  expect(second.status()).toEqual(first.status());
  expect(second.status()).toMatchObject({ chain: { status: 'broken' }, skippedLines: [5] });
  expectSameViews(second, await readWhole(path), 0.6);
});

it('reads a log again that was edited, though its size and its modification time are the same', async () => {
  const [studio, path] = [await studioAt(scratchFolder()), auditLog()];
  utimesSync(path, 1e9, 1e9);
  expect((await studio.look(path)).status().chain.status).toBe('intact');
  writeFileSync(path, readFileSync(path, 'utf8').replace('"times":2', '"times":9'));
  utimesSync(path, 1e9, 1e9);
  expect((await studio.look(path)).status().chain).toEqual({ status: 'broken', line: 7 });
});

it('follows a log that grows after it was opened from its index', async () => {
  const lines = chained(smallAudit());
  const [studio, path] = [await studioAt(scratchFolder()), asLog(lines.slice(0, -3))];
  await studio.look(path);
  const file = await studio.open(path);
  onTestFinished(file.close);
  const state = () => file.query('actions', { limit: 1 }).actions[0]?.latest.state;
  expect([file.isIndexed, state()]).toEqual([true, 'executing']);
  appendFileSync(path, `${lines.slice(-3).join('\n')}\n`);
  await eventually(() => expect(state()).toBe('completed'));
});

it('keeps showing a log that is cut back after it was opened from its index', async () => {
  const [studio, path] = [await studioAt(scratchFolder()), auditLog()];
  await studio.look(path);
  const file = await studio.open(path);
  onTestFinished(file.close);
  writeFileSync(path, '');
  await eventually(() => expect(file.status().problem?.title).toContain('shortened'));
  expect(file.query('channels')).toMatchObject([{ frames: 3 }]);
});

it('plots a log of hashes from the payloads of another source, only while that is open', async () => {
  const studio = await studioAt(scratchFolder());
  const log = await studio.open(asLog(chained(smallAudit())));
  onTestFinished(log.close);
  const plotted = () =>
    [...log.query('signals', panelQueries().signals).signals[0].values].filter(Number.isFinite);
  expect(plotted()).toEqual([]);
  const bundle = await studio.open(auditLog());
  const { port1, port2 } = new MessageChannel();
  studio.lend(bundle.id, [port1]);
  await studio.borrow(log.id, port2);
  expect(plotted()).toEqual([1, 2, 3]);
  studio.stopBorrowing(log.id, bundle.id);
  await bundle.close();
  expect(plotted()).toEqual([]);
});

it('files no index under a recording that has taken the place of the one that ends', async () => {
  const studio = await studioAt(scratchFolder());
  const first = recordedSession({ service: studio, sourceId: 'first' }).open();
  rmSync(first.place.file);
  const second = recordedSession({ service: studio, sourceId: 'second', place: first.place }).open();
  second.frame({ q: 1 });
  await second.close();
  await first.close();
  const file = await studio.open(first.place.file);
  onTestFinished(file.close);
  expect(file.query('channels')).toMatchObject([{ frames: 1 }]);
});

it('gives up summarizing what can no longer be read, and throws nothing at the worker’s timer', async () => {
  const session = recordedSession().open();
  session.frame({ q: 1 });
  await session.close();
  const { source } = await readWhole(session.place.file);
  writeFileSync(session.place.file, '');
  expect(source.summaries.catchUp(source, () => true)).toBe(true);
});

it.for([
  ['a changed byte', 'tables.bin', (path) => writeFileSync(path, readFileSync(path).fill(7, 900, 901))],
  ['no tables', 'tables.bin', rmSync],
  ['its records cut short', '.mcap', (path) => writeFileSync(path, '')],
])('reads the log again if its index has %s', async ([, suffix, damage]) => {
  const [home, path] = [scratchFolder(), auditLog()];
  const studio = await studioAt(home);
  await studio.look(path);
  const [folder] = indexesIn(home);
  damage(
    join(
      folder,
      readdirSync(folder).find((name) => name.endsWith(suffix)),
    ),
  );
  const again = await studio.look(path);
  expect([again.isIndexed, again.status().isComplete]).toEqual([false, true]);
  expect((await studio.look(path)).isIndexed).toBe(true);
  expect(readdirSync(folder).filter((name) => name.endsWith('.mcap'))).toHaveLength(1);
});

it('keeps the most recently used indexes within its budget', async () => {
  const [home, paths] = [scratchFolder(), [auditLog(), auditLog(), auditLog()]];
  await (await studioAt(home)).look(paths[0]);
  const [first] = indexesIn(home);
  const bytes = readdirSync(first).reduce((sum, name) => sum + statSync(join(first, name)).size, 0);
  const studio = await studioAt(home, { budgetBytes: 2.5 * bytes });
  await studio.look(paths[1]);
  const second = indexesIn(home).find((folder) => folder !== first);
  utimesSync(second, 1, 1);
  await studio.look(paths[2]);
  expect([existsSync(first), existsSync(second), indexesIn(home).length]).toEqual([true, false, 2]);
});

it('opens a log all the same where no index can be kept', async () => {
  const home = scratchFolder();
  writeFileSync(join(home, 'indexes'), '');
  expect((await (await studioAt(home)).look(auditLog())).status()).toMatchObject({ isComplete: true });
});
