import { expect, it } from 'vitest';
import { groupRuns } from '#shared/runs/groups.ts';
import { columnsFor, filledColumns, searchRuns, sortRuns } from './columns.ts';
import { compareGroups } from './compared-groups.ts';

const run = (version, seed, Miss, more = {}) => ({
  ...{
    file: 'a.mcap',
    from_s: seed,
    agent: { name: 'reacher', version },
    world: 'w',
    task: null,
    seed,
    tags: [],
  },
  ...{
    outcome: 'completed',
    success: Miss === null ? null : Miss < 0.1,
    metrics: { Miss },
    started_at: null,
    ...more,
  },
});
const columns = columnsFor(['Miss'], new Map());
const RUNS = [run('1.10', 0, 0.5, { tags: ['wet'] }), run('1.9', 1, null), run('1.9', 2, 0.01)];
const seeds = (runs) => runs.map(({ seed }) => seed);

it('searches by words and comparisons, each of which a minus turns around', () => {
  const found = (search) => seeds(searchRuns(RUNS, search, columns));
  expect(
    ['wet', '-wet', 'miss > 0.1', 'version=1.9 seed>=2', 'version>1.9', 'fail', 'miss<x'].map(found),
  ).toEqual([[0], [1, 2], [0], [2], [0], [0], []]);
});

it('shows a column only if it says something of a run, or is a metric', () => {
  const ids = (more) =>
    filledColumns(columns, [
      run('1', 0, null, { findings: { errors: 0, warnings: 0 }, interventions: 0, ...more }),
    ]).map(({ id }) => id);
  expect(ids()).toEqual([
    'result',
    'agent',
    'version',
    'seed',
    'metric.Miss',
    'outcome',
    'findings',
    'world',
    'file',
  ]);
  expect(ids({ interventions: 1, tags: ['wet'] })).toEqual(expect.arrayContaining(['interventions', 'tags']));
});

it('sorts versions in their order, and a missing value last either way', () => {
  const sorted = (id, isDescending) =>
    seeds(
      sortRuns(
        RUNS,
        columns.find((column) => column.id === id),
        isDescending,
      ),
    );
  expect([sorted('version', false), sorted('metric.Miss', false), sorted('metric.Miss', true)]).toEqual([
    [1, 2, 0],
    [2, 0, 1],
    [0, 2, 1],
  ]);
});

it('holds each version to the one before it, commits by when they first ran, or all to a baseline', () => {
  const against = (runs, baseline = undefined) =>
    compareGroups(groupRuns(runs, ['agent.version'], []), baseline).map((each) => each.against?.label);
  expect([against(RUNS), against(RUNS, '1.10')]).toEqual([
    [undefined, '1.9'],
    ['1.10', undefined],
  ]);
  const commits = [
    run('a1f', 0, 1, { started_at: '2026-02-01' }),
    run('c9e', 0, 1, { started_at: '2026-01-01' }),
  ];
  expect(against(commits)).toEqual(['c9e', undefined]);
  expect(against([run('1', 0, 1), run('2', 0, 1, { world: 'another' })])).toEqual([undefined, undefined]);
});
