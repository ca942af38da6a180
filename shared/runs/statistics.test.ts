import { expect, it } from 'vitest';
import { groupRuns } from './groups.ts';
import { compareWithBaseline } from './regression.ts';
import { describeComparison, formatPercent } from './run-words.ts';
import { chanceOfFall, spreadOf, wilsonInterval } from './statistics.ts';

const tally = (successes, runs) => ({ successes, runs });
/** A run for each letter: P passed, F failed, and N was not judged. Seeds count from `firstSeed`. */
const runsOf = (letters, firstSeed = 0, more = {}) =>
  [...letters].map((letter, at) => ({
    ...{ world: 'w', task: null, seed: firstSeed === null ? null : firstSeed + at, ...more },
    success: letter === 'N' ? null : letter === 'P',
  }));

// The figures in these three are SciPy's and NumPy's.
it('gives Wilson’s interval', () => {
  expect(wilsonInterval(20, 20)).toEqual([expect.closeTo(0.8388748419471806, 12), 1]);
  expect(wilsonInterval(0, 20)).toEqual([0, expect.closeTo(0.1611251580528194, 12)]);
  expect(wilsonInterval(7, 20)).toEqual([
    expect.closeTo(0.1811918241010821, 12),
    expect.closeTo(0.5671457233147637, 12),
  ]);
});

it('gives a metric’s spread', () => {
  const spread = {
    count: 4,
    mean: 4,
    sd: expect.closeTo(4.08248290463863, 12),
    min: 1,
    q1: 1.75,
    median: 2.5,
    q3: 4.75,
    max: 10,
  };
  expect(spreadOf([10, 1, 3, 2])).toEqual(spread);
  expect([spreadOf([]), spreadOf([5]).sd]).toEqual([null, null]);
});

it('is Fisher’s test for one stratum, and McNemar’s for pairs, at any size', () => {
  expect(chanceOfFall([{ now: tally(12, 20), before: tally(18, 20) }])).toBeCloseTo(0.03241658080367758, 12);
  expect(chanceOfFall([{ now: tally(49_000, 100_000), before: tally(49_500, 100_000) }])).toBeCloseTo(
    0.012812417928841212,
    8,
  );
  const pairs = (count, now) => Array(count).fill({ now: tally(now, 1), before: tally(1 - now, 1) });
  expect(chanceOfFall([...pairs(7, 0), ...pairs(1, 1)])).toBeCloseTo(9 / 256, 12);
  expect(chanceOfFall([...pairs(5100, 0), ...pairs(4900, 1)])).toBeCloseTo(0.023292763852473225, 10);
});

it('sees in paired seeds a fall that unpaired runs leave to chance, and names the seeds', () => {
  const [before, now] = ['PPPPPPPPPPFFFFFFFFFF', 'FFFFNPPPPPFFFFFFFFFF'];
  const paired = compareWithBaseline(runsOf(now), runsOf(before));
  expect(paired).toMatchObject({ regressed: true, p_value: 1 / 32, paired_seeds: 20, now: { unjudged: 1 } });
  expect(describeComparison(paired)).toEqual([
    'Success fell from 10 of 20 to 5 of 20, which chance does not explain (p = 0.031).',
    'Seeds that got worse: 0, 1, 2, 3, 4.',
  ]);
  for (const other of [runsOf(now, 100), runsOf(now, null), runsOf(now, 0, { task: 'another' })])
    expect(compareWithBaseline(other, runsOf(before))).toMatchObject({ regressed: false, changed_seeds: [] });
});

it('finds no regression in one flipped seed, in a gain, or in the same runs', () => {
  expect(describeComparison(compareWithBaseline(runsOf('FPPP'), runsOf('PPPPP')))).toEqual([
    'Success fell from 5 of 5 to 3 of 4, which chance could explain (p = 0.5).',
    'Seeds that got worse: 0.',
    'Seeds of the baseline that were not run: 4.',
  ]);
  expect(compareWithBaseline(runsOf('PPPPPP'), runsOf('FFFFFF'))).toMatchObject({
    regressed: false,
    p_value: 1,
  });
  expect(compareWithBaseline(runsOf('PFPF'), runsOf('PFPF'))).toMatchObject({ regressed: false, p_value: 1 });
});

it('lets no unjudged run of the baseline hide a fall, and says which runs had no counterpart', () => {
  const unseeded = (letters) => runsOf(letters, null);
  expect(compareWithBaseline(unseeded('FFFFF'), unseeded('PPPPPNNNNNNNNNNNNNNN')).regressed).toBe(true);
  expect(describeComparison(compareWithBaseline(runsOf('F'), runsOf('N')))).toEqual([
    'No run of the baseline could be judged.',
  ]);
  expect(compareWithBaseline(runsOf('PPFFF'), runsOf('PP'))).toMatchObject({ unmatched_runs: 3 });
});

it('groups by several keys, in the order of versions, and by each tag', () => {
  const run = (version, success, miss, tags = []) => ({
    agent: { name: 'a', version },
    world: 'w',
    success,
    tags,
    metrics: { miss },
  });
  const runs = [run('1.10', true, 1, ['x', 'y']), run('1.9', null, null), run('1.9', true, true, ['x'])];
  expect(groupRuns(runs, ['world', 'agent.version'], ['miss']).map(({ group }) => group)).toMatchObject([
    {
      key: { world: 'w', 'agent.version': '1.9' },
      runs: 2,
      success_rate: 0.5,
      unjudged: 1,
      metrics: { miss: { count: 1, mean: 1 } },
    },
    { label: 'w · 1.10', runs: 1 },
  ]);
  expect(groupRuns(runs, ['tag'], []).map(({ group }) => [group.label, group.runs])).toEqual([
    ['no tag', 1],
    ['x', 2],
    ['y', 1],
  ]);
});

it('rounds no rate to all or none', () => {
  expect([0, 0.001, 0.999, 1].map(formatPercent)).toEqual(['0%', '1%', '99%', '100%']);
});

it('counts a shadow run neither for nor against its version', () => {
  const more = { agent: { name: 'a', version: '2' }, metrics: {} };
  const runs = [...runsOf('PPPPPP', 0, more), ...runsOf('NNNNNN', 0, { ...more, outcome: 'shadow' })];
  expect(
    groupRuns(runs, ['agent'], []).map(({ group }) => [group.label, group.successes, group.runs]),
  ).toEqual([
    ['a 2', 6, 6],
    ['a 2 · shadow', 0, 6],
  ]);
  expect(compareWithBaseline(runs, runsOf('PPPPPP'))).toMatchObject({ p_value: 1, now: { runs: 6 } });
});
