import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '../e2e/fixtures.ts';
import { CLI, peer } from '../support/environment.ts';
import { scratchFolder, start } from '../support/processes.ts';
import { atMost, inTurns, median, report } from './figures.ts';
import { script, test } from './fixtures.ts';
import { writeRuns } from './load/many-runs.ts';

const RUNS = 1000;
const FRAMES = 1000;
/** With so few, it is the opening of a file that counts. */
const SHORT_FRAMES = 50;
const AGAINST = 'a Python `mcap` script';

/** From the start of a process to its end, with the most memory that it had. */
async function measured(command, args) {
  const startMs = performance.now();
  const { child, ended } = start(command, args, {});
  let peakMb = 0;
  const watch = setInterval(() => {
    if (child.exitCode !== null) return;
    peakMb =
      Number(/^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1] ?? 0) / 1000 ||
      peakMb;
  }, 20);
  const { code, stdout, stderr } = await ended.finally(() => clearInterval(watch));
  expect(code, stderr).toBe(0);
  return { tookMs: performance.now() - startMs, peakMb, json: JSON.parse(stdout) };
}

const score = (folder, ...flags) =>
  measured(process.execPath, [
    CLI,
    'runs',
    folder,
    '--metric',
    'peak=max(norm(signals.q_rad))',
    '--json',
    ...flags,
  ]);

const inPython = (folder) => measured(peer('python'), [script('baselines/score_runs.py'), folder]);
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
