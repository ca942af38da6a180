import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquetReadObjects } from 'hyparquet';
import { DOMParser } from 'linkedom';
import { expect, test } from 'vitest';
import { tagRuns } from '#main/library/run-tags.ts';
import { runStudio, scratchFolder } from '../support/processes.ts';
import { dataService } from '../support/recorded-session.ts';
import { reachingAgent, recordSeeds } from '../support/scored-runs.ts';

const SCORING = ['--metric', 'miss=last(joints.distance_m)', '--success', 'last(joints.distance_m) < 0.1'];
const SEEDS = [0, 1, 2, 3, 4, 5, 6, 7];
const VERSION = '1.1 <b>&"\u0007';

test('a regression fails the command, which names its seeds and writes JUnit and Parquet', async () => {
  const [folder, home] = [scratchFolder(), scratchFolder()];
  const before = await recordSeeds(join(folder, 'before/a.mcap'), '1.0', SEEDS, () => 0.01);
  await recordSeeds(join(folder, 'now/b.mcap'), VERSION, SEEDS, (seed) => (seed < 2 ? 0.02 : 0.25));
  const [junit, parquet] = [join(folder, 'out/runs.xml'), join(folder, 'out/runs.parquet')];
  const all = await runStudio(['runs', folder, ...SCORING, '--by', 'agent.version', '--json']);
  expect([all.code, all.stderr]).toEqual([0, '']);
  const { runs, groups } = JSON.parse(all.stdout);
  expect(runs[0]).toMatchObject({
    file: before,
    session: 'sess_1.0',
    agent: { name: 'reacher', version: '1.0' },
    seed: 0,
    success: true,
    metrics: { miss: 0.01 },
  });
  expect(groups).toMatchObject([
    { key: { 'agent.version': '1.0' }, runs: 8, successes: 8 },
    { success_rate: 0.25, metrics: { miss: { min: 0.02, median: 0.25 } } },
  ]);

  await tagRuns(home, [runs[8].id], 'wet floor', true);
  writeFileSync(join(folder, 'now/broken.mcap'), 'not a recording');
  const gate = [
    'runs',
    join(folder, 'now'),
    '--baseline',
    before,
    ...SCORING,
    '--junit',
    junit,
    '--parquet',
    parquet,
  ];
  const { code, stdout, stderr } = await runStudio(gate, { AWP_STUDIO_HOME: home });
  expect(code).toBe(1);
  expect(stdout).toContain(
    'Success fell from 8 of 8 to 2 of 8, which chance does not explain (p = 0.016).\nSeeds that got worse: 2, 3, 4, 5, 6, 7.',
  );
  expect(stderr).toMatch(/^Cannot read .*broken\.mcap: /);

  const xml = readFileSync(junit, 'utf8');
  expect(xml).not.toMatch(/<b>|\p{Cc}(?<!\n)/u);
  const suites = new DOMParser().parseFromString(xml, 'text/xml');
  expect(['testcase', 'failure', 'error'].map((tag) => suites.querySelectorAll(tag).length)).toEqual([
    10, 7, 1,
  ]);
  const rows = await parquetReadObjects({ file: new Uint8Array(readFileSync(parquet)).buffer });
  expect(rows).toHaveLength(9);
  expect(rows[0]).toMatchObject({
    agent_version: VERSION,
    seed: 0n,
    task: 'Reach the goal',
    success: true,
    metric_miss: 0.02,
    tags: '["wet floor"]',
  });
  expect(rows[8]).toMatchObject({ outcome: 'unreadable', success: null });
});

test('what cannot be scored never exits with 0, and no recording is written over', async () => {
  const folder = scratchFolder();
  const file = await recordSeeds(join(folder, 'a.mcap'), '1.0', [0], () => 0.01);
  const copy = join(scratchFolder(), 'copy.mcap');
  copyFileSync(file, copy);
  const cases = [
    [[file, join(folder, 'missing.mcap'), '--baseline', file], /Cannot read .*missing\.mcap/],
    [[file, '--success', 'last(joints.distanse_m) < 1'], /Did you mean “distance_m”/],
    [[scratchFolder()], /There is no recording in/],
    [['--junit', copy, file], /exists, and is not JUnit XML/],
  ];
  for (const [args, message] of cases)
    expect(await runStudio(['runs', ...args])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  expect(readFileSync(copy)).toEqual(readFileSync(file));
});

test('a library’s folder has each run once, whatever was kept of it, unless the copy is named', async () => {
  const [home, service] = [scratchFolder(), dataService()];
  await service.openLibrary(home);
  const agent = reachingAgent({ service, place: 'library' }).open({ seed: 1 });
  const [fromNs, , toNs] = agent.move([0.3, 0.2, 0.1, 0.05]);
  await service.keepRange('source', 'The middle', { fromNs, toNs }, []);
  await agent.talk.close();
  const shift = reachingAgent({ service, place: 'library', sourceId: 'shift' });
  shift.talk.hangUp();
  await service.noteApprovalRequest('shift');
  await shift.talk.close();

  const { entries } = service.onDisk();
  expect(entries).toHaveLength(3);
  const filesOf = async (place) => {
    const { code, stdout, stderr } = await runStudio(['runs', place, ...SCORING, '--json']);
    expect([code, stderr]).toEqual([0, '']);
    return JSON.parse(stdout).runs.map(({ file }) => file);
  };
  expect(await filesOf(join(home, 'recordings'))).toEqual([join(home, 'recordings', 'source')]);
  const { path } = entries.find(({ keptAs }) => keptAs);
  expect(await filesOf(path)).toEqual([path]);
});
