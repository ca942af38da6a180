import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { mujocoPeer } from '#test/support/environment.ts';
import { runStudio, runToEnd, scratchFolder, startStudio } from '#test/support/processes.ts';
import { DISTANCE, GOAL_M, recordReacher, SEEDS, startReacher, SUCCESS } from './reacher-runs.ts';

const METRICS = {
  miss: `last(${DISTANCE})`,
  rms: `rms(${DISTANCE})`,
  p95: `p95(${DISTANCE})`,
  gain: 'sum(reward.reward)',
};

/** The same metrics, from the same actions in plain Gymnasium. */
const IN_PYTHON = `
import gymnasium, json, numpy, sys
env, results = gymnasium.make('Reacher-v5'), []
for run in json.load(open(sys.argv[1])):
    steps = [(env.reset(seed=run['seed'])[0], 0)]
    steps += [env.step(numpy.array(action, dtype=numpy.float32))[:2] for action in run['actions']]
    distance = numpy.array([numpy.linalg.norm(observation[8:10]) for observation, _ in steps])
    results.append(dict(miss=distance[-1], rms=numpy.sqrt(numpy.mean(distance ** 2)),
        p95=numpy.percentile(distance, 95), gain=sum(reward for _, reward in steps)))
print(json.dumps(results))`;

async function inPython(runs) {
  const path = join(scratchFolder(), 'actions.json');
  writeFileSync(path, JSON.stringify(runs));
  const { code, stdout, stderr } = await runToEnd(mujocoPeer('python'), ['-c', IN_PYTHON, path]);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

test(
  'a planted lag is a regression over 20 seeds of Reacher, with Python’s metrics, and its worst run becomes a test and a shadow',
  { timeout: 300_000 },
  async () => {
    const [folder, bridge] = [scratchFolder(), await startReacher()];
    onTestFinished(() => bridge.stop());
    const [before, now] = [join(folder, '1.0.mcap'), join(folder, '1.1.mcap')];
    const sound = await recordReacher(bridge.url, '1.0', before);
    const recorded = await recordReacher(bridge.url, '1.1', now);
    const expected = { before: await inPython(sound), now: await inPython(recorded) };
    const scoring = [
      ...Object.entries(METRICS).map(([name, text]) => `--metric=${name}=${text}`),
      '--success',
      SUCCESS,
    ];

    const { code, stdout, stderr } = await runStudio([
      'runs',
      now,
      '--baseline',
      before,
      ...scoring,
      '--json',
    ]);
    expect([code, stderr]).toEqual([1, '']);
    const { runs, baseline } = JSON.parse(stdout);
    const asInPython = (version) => (metrics, seed) => ({
      ...{ agent: { name: 'reacher', version }, world: 'Reacher-v5', seed, length_s: expect.closeTo(1, 6) },
      // By the protocol alone, nothing is wrong with any of them.
      ...{ outcome: 'completed', findings: { errors: 0 }, success: metrics.miss < GOAL_M },
      metrics: Object.fromEntries(
        Object.entries(metrics).map(([name, value]) => [name, expect.closeTo(value, 12)]),
      ),
    });
    expect(baseline.runs).toMatchObject(expected.before.map(asInPython('1.0')));
    expect(runs).toMatchObject(expected.now.map(asInPython('1.1')));

    const worse = SEEDS.filter(
      (seed) => expected.before[seed].miss < GOAL_M && expected.now[seed].miss >= GOAL_M,
    );
    expect(baseline).toMatchObject({ regressed: true, paired_seeds: 20 });
    const inWords = await runStudio(['runs', now, '--baseline', before, ...scoring]);
    expect(inWords.stdout).toContain(`Seeds that got worse: ${worse.join(', ')}.`);
    expect((await runStudio(['runs', before, '--baseline', now, ...scoring])).code).toBe(0);

    const worst = runs.reduce((most, run) => (run.metrics.miss > most.metrics.miss ? run : most));
    const range = ['--from', String(worst.from_s), '--to', String(worst.to_s)];
    const [script, again, shadowed] = ['worst.json', 'again.mcap', 'shadow.mcap'].map((name) =>
      join(folder, name),
    );
    await runStudio(['export', now, ...range, '--format', 'script', '--assert', SUCCESS, '--out', script]);
    const played = await runStudio(['run', bridge.url, '--script', script, '--out', again]);
    expect([played.code, played.stdout + played.stderr]).toEqual([
      1,
      expect.stringMatching(/failed \d+ assert/),
    ]);
    const [replayed] = JSON.parse((await runStudio(['runs', again, ...scoring, '--json'])).stdout).runs;
    expect(replayed).toMatchObject({ seed: worst.seed, metrics: worst.metrics });

    // Given what the lagging agent saw, that agent does the same again, and the sound one does not.
    for (const [version, isSame] of [
      ['1.1', true],
      ['1.0', false],
    ]) {
      const out = `${shadowed}.${version}`;
      const shadow = await startStudio(['shadow', now, ...range, '--port', '0', '--out', out, '--once']);
      onTestFinished(() => shadow.stop());
      const [{ actions }] = await recordReacher(shadow.url, version, undefined, [worst.seed]);
      expect((await shadow.ended).code).toBe(0);
      expect(isDeepStrictEqual(actions, recorded[worst.seed].actions)).toBe(isSame);
      const info = JSON.parse((await runStudio(['info', out, '--json'])).stdout);
      expect(new Set(info.actions.map(({ state }) => state))).toEqual(new Set(['shadow']));
    }
  },
);
