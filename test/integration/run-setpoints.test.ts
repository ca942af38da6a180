import { writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { eventually } from '../support/links.ts';
import { spawnStudio } from '../support/processes.ts';
import { playScript, scratchFile } from '../support/scripts.ts';
import { inlineFrame, servoManifest, servoReady, valueOf } from '../support/servo-world.ts';
import { startSmallWorld } from '../support/small-world.ts';

const SERVO = { submit: { type: 'servo' }, expect: 'admitted', as: 's' };
const DRIVE = { setpoints: [{ value: { v: 1 } }], action: 's' };
const script = (...steps) => ({ version: 2, embodiment: 'arm_01', steps });

/** Its `q` counts the setpoints that it has had, and `isSilent` stops its frames. */
async function servoWorld() {
  const startMs = performance.now();
  const clockNs = () => Math.round((performance.now() - startMs) * 1e6);
  let [status_seq, seq] = [0, 0];
  const status = (action_id, state) => ({
    action_id,
    state,
    status_seq: ++status_seq,
    ts_mono_ns: clockNs(),
    received_ts_mono_ns: 0,
  });
  const world = await startSmallWorld({
    initialize: servoManifest,
    ping: ({ origin_ns }) => ({ origin_ns, receive_ns: clockNs(), transmit_ns: clockNs() }),
    'session.open'() {
      const frames = setInterval(() => {
        const value = { q: world.setpoints().length, unknown: null };
        if (!world.isSilent()) world.notify('obs.frame', inlineFrame(1, ++seq, value, clockNs()));
      }, 20);
      onTestFinished(() => clearInterval(frames));
      return servoReady();
    },
    'action.submit': ({ action_id }) => status(action_id, 'executing'),
    'action.cancel': ({ action_id }) => status(action_id, 'cancelled'),
  });
  const methods = () =>
    world.received.map(({ method }) => method).filter((name) => !['ping', 'obs.report'].includes(name));
  const setpoints = () =>
    world.received.filter(({ method }) => method === 'cmd.frame').map(({ params }) => valueOf(params));
  /** Whether its action was cancelled, and no setpoint came after that. */
  const wasStopped = () =>
    methods().includes('action.cancel') &&
    methods().lastIndexOf('cmd.frame') < methods().indexOf('action.cancel');
  return Object.assign(world, { methods, setpoints, wasStopped, isSilent: () => false });
}

test('drives until a condition holds and then stops, and names the value and time of an assertion that fails', async () => {
  const world = await servoWorld();
  const until = { ...DRIVE, until: 'joints.q >= 3', timeout_ms: 30_000 };
  const steps = [
    SERVO,
    until,
    { wait_until: 'joints.q > 0' },
    { assert: 'last(drive.v) == 1' },
    { assert: 'all(joints.q < 1)' },
  ];
  const { code, lines } = await playScript(world.url, script(...steps, { wait_ms: 1 }));
  expect(code).toBe(1);
  expect(lines.map((line) => line.split(' ')[0])).toEqual(['ok', 'ok', 'ok', 'ok', 'failed', 'skipped']);
  expect(lines[4]).toMatch(/: false at [\d.]+ s, where joints.q is [1-9]\d*, expected true$/);
  expect(world.wasStopped()).toBe(true);
});

test.for([
  [
    'times out',
    { until: 'joints.q < 0', timeout_ms: 300 },
    /timed out \(false at [\d.]+ s, where joints.q is \d+\)/,
  ],
  ['has no value', { until: 'joints.unknown > 0', timeout_ms: 30_000 }, /error/],
  ['goes stale', { until: 'joints.q < 0', timeout_ms: 30_000 }, /error/],
])('cancels the action if its condition %s', async ([what, more, outcome]) => {
  const world = await servoWorld();
  world.isSilent = () => what === 'goes stale' && world.setpoints().length > 0;
  const { code, lines } = await playScript(world.url, script(SERVO, { ...DRIVE, ...more, then: 'continue' }));
  expect([code, world.wasStopped()]).toEqual([1, true]);
  expect(lines[1]).toMatch(outcome);
  if (what === 'has no value') expect(world.setpoints()).toEqual([]);
});

test('stops sending and closes its session when it is interrupted', async () => {
  const [world, path] = [await servoWorld(), scratchFile('script.json')];
  writeFileSync(path, JSON.stringify(script(SERVO, { ...DRIVE, for_ms: 60_000 })));
  const run = spawnStudio(['run', world.url, '--script', path]);
  await eventually(() => expect(world.setpoints()).not.toEqual([]));
  run.child.kill('SIGINT');
  expect((await run.ended).code).toBe(2);
  expect(world.methods().at(-1)).toBe('session.close');
});

test('passes neither a condition with no value nor its negation', async () => {
  const { code, lines } = await playScript(
    (await servoWorld()).url,
    script({ assert: '!(joints.unknown > 0)' }),
  );
  expect([code, lines[0]]).toEqual([1, expect.stringMatching(/^failed 1 .*: no value at /)]);
});

test.for([
  [{ ...DRIVE, setpoints: [{ value: { w: 1 } }], for_ms: 10 }, '/steps/1/setpoints/0/value'],
  [{ assert: 'jionts.q > 0' }, 'Did you mean “joints”?'],
  [{ assert: 'joints.q + 1' }, '/steps/1/assert'],
])('submits nothing if a later step cannot work: %j', async ([step, words]) => {
  const world = await servoWorld();
  expect(await playScript(world.url, script(SERVO, step))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(words),
  });
  expect(world.methods()).not.toContain('action.submit');
});
