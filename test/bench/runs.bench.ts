import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '../e2e/fixtures.ts';
import { CLI, peer } from '../support/environment.ts';
import { scratchFolder } from '../support/processes.ts';
import { atMost, inTurns, median, report } from './figures.ts';
import { script, test } from './fixtures.ts';
import { writeRuns } from './load/many-runs.ts';
import { measured } from './measured.ts';

const RUNS = 1000;
const FRAMES = 1000;
/** With so few, it is the opening of a file that counts. */
const SHORT_FRAMES = 50;
const AGAINST = 'a Python `mcap` script';

const withJson = (command, args) =>
  measured(command, args).then((result) => ({ ...result, json: JSON.parse(result.stdout) }));

const score = (folder, ...flags) =>
  withJson(process.execPath, [
    CLI,
    'runs',
    folder,
    '--metric',
    'peak=max(norm(signals.q_rad))',
    '--json',
    ...flags,
  ]);

const inPython = (folder) => withJson(peer('python'), [script('baselines/score_runs.py'), folder]);
const seconds = (results) => median(results.map(({ tookMs }) => tookMs)) / 1000;

test('a metric over 1,000 runs', async () => {
  const root = scratchFolder();
  const folder = await writeRuns(root, RUNS, FRAMES);
  const { python, ours, alone } = await inTurns(3, {
    python: () => inPython(folder),
    ours: () => score(folder),
    alone: () => score(folder, '--jobs', '1'),
  });
  expect(ours[0].json.runs).toHaveLength(RUNS);
  for (const { file, metrics } of ours[0].json.runs)
    expect(metrics.peak).toBeCloseTo(python[0].json[file], 12);
  const terms = { baseline: seconds(python), against: AGAINST };
  report('A metric over 1,000 runs of 1,000 frames, a file each', 's', seconds(ours), {
    ...terms,
    target: atMost(0.5),
  });
  report('… on one thread', 's', seconds(alone), terms);

  for (const copy of [1, 2, 3]) cpSync(folder, join(root, `copy-${copy}`), { recursive: true });
  const many = await score(root);
  expect(many.json.runs).toHaveLength(4 * RUNS);
  report('… the most memory, over 4,000 runs', 'MB', many.peakMb, {
    baseline: median(ours.map(({ peakMb }) => peakMb)),
    against: '1,000 runs',
    target: atMost(1.2),
  });
  rmSync(root, { recursive: true });
});

test('a metric over 1,000 short runs', async () => {
  const folder = await writeRuns(scratchFolder(), RUNS, SHORT_FRAMES);
  const { python, ours } = await inTurns(3, { python: () => inPython(folder), ours: () => score(folder) });
  report('A metric over 1,000 runs of 50 frames, a file each', 's', seconds(ours), {
    baseline: seconds(python),
    against: AGAINST,
  });
});
