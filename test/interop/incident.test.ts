// A recording becomes a script and a shadow, on the protocol authors' world and agent and on Gymnasium.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { peer, ROOT } from '../support/environment.ts';
import { fileCommand } from '../support/file-commands.ts';
import { openAgent, startGym } from '../support/gym.ts';
import { simForTest } from '../support/links.ts';
import { runStudio, runToEnd, startStudio } from '../support/processes.ts';
import { importApi } from '../support/programs.ts';
import { playScript, scratchFile } from '../support/scripts.ts';

const LONG = { timeout: 120_000 };
const sample = (version) => join(ROOT, `test/formats/script-v${version}.json`);
const lockstepSim = () => simForTest('--mode', 'lockstep', '--features', 'sim,task');

async function exportScript(recording, ...flags) {
  const path = scratchFile('script.json');
  const { code, stderr } = await fileCommand(
    'export',
    recording,
    '--format',
    'script',
    '--out',
    path,
    ...flags,
  );
  expect(code, stderr).toBe(0);
  return { path, stderr, steps: JSON.parse(readFileSync(path, 'utf8')).steps };
}

async function expectSameRun(a, b) {
  const { json } = await fileCommand('diff', a, b, '--json');
  expect(json).toMatchObject({ same: true, tolerance: 0, notes: [] });
  // The first frame on a stream is a resync, which is left out.
  for (const { compared, unmatched } of json.channels)
    expect([compared > 0, unmatched <= 1]).toEqual([true, true]);
}

/** Lets `drive` use a world through a tap or a shadow, and returns what that recorded. */
async function through(command, target, drive) {
  const out = scratchFile(`${command}.mcap`);
  const server = await startStudio([command, target, '--port', '0', '--out', out]);
  await drive(server.url).finally(() => server.stop());
  return out;
}

test(
  'a version-1 script plays, and so does the script of its recording, as the same noisy run',
  LONG,
  async () => {
    const [first, second] = await Promise.all([lockstepSim(), lockstepSim()]);
    const original = await playScript(first.url, sample(1));
    expect(original.code, original.stdout).toBe(0);
    const again = await playScript(second.url, (await exportScript(original.out)).path);
    expect(again.code, again.stdout).toBe(0);
    await expectSameRun(original.out, again.out);
  },
);

test('awp-python’s agent becomes a script, and does in a shadow what it did in the world', LONG, async () => {
  const demo = async (url) =>
    expect(await runToEnd(peer('awp-demo'), ['--url', url])).toMatchObject({ code: 0 });
  const [first, second] = await Promise.all([lockstepSim(), lockstepSim()]);
  const recording = await through('tap', first.url, demo);
  const { path } = await exportScript(recording, '--assert', 'max(proprio.p_m[0]) < 0.25');
  const again = await playScript(second.url, { ...JSON.parse(readFileSync(path, 'utf8')), seed: 5 });
  expect(again.code).toBe(1);
  expect(again.lines.at(-1)).toMatch(
    /^failed \d+ assert .*: false at [\d.]+ s, tick \d+, where max\(proprio.p_m\[0\]\) is 0\.(3|29)/,
  );

  // Another seed gives other noise, of 0.1 mm.
  const opened = await (await importApi()).openRecording(recording);
  onTestFinished(() => opened.close());
  expect(await opened.compare(again.out)).toMatchObject({ same: false, first_divergence: { kind: 'frame' } });
  expect(await opened.compare(again.out, { tolerance: 0.002 })).toMatchObject({ same: true });

  const shadow = await through('shadow', recording, demo);
  expect((await fileCommand('diff', recording, shadow, '--json')).json).toMatchObject({
    same: true,
    actions: { length: 5 },
  });
  expect((await fileCommand('check', shadow)).stdout).toContain('0 errors, 0 warnings');
  expect(JSON.parse((await runStudio(['runs', shadow, '--json'])).stdout).runs).toMatchObject([
    { outcome: 'shadow', success: null },
  ]);
  expect((await runStudio(['runs', shadow])).stdout).toContain(' · shadow: 1 run, not judged\n');
  const dataset = scratchFile('dataset');
  await fileCommand('export', shadow, '--format', 'parquet', '--out', dataset);
  const query = `import duckdb; print(duckdb.sql("select distinct a.state, a.shadow, s.shadow from '${dataset}/actions/*.parquet' a, '${dataset}/steps/*.parquet' s").fetchall())`;
  expect((await runToEnd(peer('python'), ['-c', query])).stdout.trim()).toBe("[('shadow', True, True)]");
});

test(
  'one episode of CartPole becomes a script that plays it again, and a wait counts its ticks',
  LONG,
  async () => {
    const bridge = await startGym(peer('python'), 'CartPole-v1', ['--mode', 'lockstep', '--no-camera']);
    onTestFinished(() => bridge.stop());
    const recording = await through('tap', bridge.url, async (url) => {
      const agent = await openAgent(url);
      for (const seed of [3, 4]) {
        await agent.reset(seed);
        for (let step = 0; step < 12; step++) {
          await agent.submit('step', {
            action: Number(agent.values('observation').at(-1).observation[2] > 0),
          });
          await agent.tick();
        }
      }
      await agent.call('session.close');
    });
    await expectSameRun(recording, (await playScript(bridge.url, (await exportScript(recording)).path)).out);

    const [{ runs }] = (await fileCommand('info', recording, '--json')).json.sessions;
    const second = await exportScript(recording, '--from', String(runs[1].from_s));
    expect([second.stderr, second.steps[0], second.steps.length]).toEqual(['', { reset: { seed: 4 } }, 13]);
    const { actions } = (await fileCommand('info', recording, '--json')).json;
    expect((await exportScript(recording, '--from', String(actions[3].submitted_s))).stderr).toContain(
      'middle of a run',
    );

    const falling = { submit: { type: 'step', params: { action: 1, steps: 100 } }, expect: 'admitted' };
    const steps = [
      { reset: { seed: 4 } },
      falling,
      { wait_until: 'termination.terminated' },
      { wait_until: 'reward.reward > 5', timeout_ticks: 2 },
    ];
    const { code, lines } = await playScript(bridge.url, {
      embodiment: 'agent',
      admin: ['reset'],
      steps,
    });
    const [fellAt, gaveUpAt] = lines.slice(2).map((line) => Number(/tick (\d+)/.exec(line)[1]));
    expect([code, fellAt > 3, gaveUpAt - fellAt]).toEqual([1, true, 2]);
  },
);

test(
  'a version-2 script servos awp-sim, and its recording’s script sends the same setpoints',
  LONG,
  async () => {
    const sim = await simForTest('--features', 'servo', '--stream-binding', 'ws');
    const { out, stdout } = await playScript(sim.url, sample(2));
    // A busy machine can trip the world's watchdog, so only what it was sent is held to.
    expect(stdout).toMatch(/^ok 1 submit servo/);
    const { steps } = await exportScript(out);
    expect(steps.find((step) => step.setpoints)).toMatchObject({
      then: 'continue',
      setpoints: { 0: { at_ms: 0, value: { v_mps: [0.1, 0, 0] } } },
    });
  },
);
