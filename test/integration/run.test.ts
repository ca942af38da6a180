import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { rpcError } from '#shared/awp/errors.ts';
import { CLI } from '../support/environment.ts';
import { eventually } from '../support/links.ts';
import { runStudio, scratchFolder } from '../support/processes.ts';
import { startSmallWorld } from '../support/small-world.ts';

const WAVE = { submit: { type: 'wave' } };

function argumentsFor({ url }, ...steps) {
  const file = join(scratchFolder(), 'script.json');
  writeFileSync(file, JSON.stringify({ embodiment: 'arm_01', channels: [], steps }));
  return ['run', url, '--script', file];
}

const methodsSentTo = ({ received }) =>
  received.map(({ method }) => method).filter((name) => name !== 'ping');
const answering =
  (state, reason, detail = undefined) =>
  ({ action_id }) => ({
    ...{ action_id, state, reason, detail },
    ...{ status_seq: 1, received_ts_mono_ns: 0, ts_mono_ns: 0 },
  });

test('exits 1 at the first step that ends otherwise than expected, and skips the rest', async () => {
  const world = await startSmallWorld({ 'action.submit': answering('failed', 'world_error', 'Jaw jammed') });
  const { code, stdout, stderr } = await runStudio(
    argumentsFor(world, { ...WAVE, expect: 'failed' }, WAVE, WAVE),
  );
  expect(code).toBe(1);
  expect(stderr).toContain('step 2: Jaw jammed');
  expect(stdout.trim().split('\n')).toEqual([
    'ok 1 submit wave: failed (world_error)',
    'failed 2 submit wave: failed (world_error), expected completed',
    'skipped 3 submit wave: not run',
  ]);
  expect(methodsSentTo(world).slice(2)).toEqual(['action.submit', 'action.submit', 'session.close']);
});

test('explains a refusal other than the expected one, with the token taken from the environment', async () => {
  const world = await startSmallWorld({
    'action.submit'() {
      throw rpcError('AWP_ESTOP_ACTIVE', { detail: 'cell door open' });
    },
  });
  const step = { ...WAVE, expect: 'refused', error: 'AWP_BUSY' };
  const { code, stdout, stderr } = await runStudio(argumentsFor(world, step), { AWP_TOKEN: 'dev' });
  expect(code).toBe(1);
  expect(stdout).toBe('failed 1 submit wave: refused (AWP_ESTOP_ACTIVE), expected refused (AWP_BUSY)\n');
  expect(stderr).toContain('cell door open');
  expect(world.controls[0].request.headers.authorization).toBe('Bearer dev');
});

test('waits out a rate limit', async () => {
  const times = [];
  const world = await startSmallWorld({
    'action.submit'(params) {
      if (times.push(performance.now()) > 1) return answering('completed')(params);
      throw rpcError('AWP_ENVELOPE_EXCEEDED', { retryable: true, retry_after_ms: 300 });
    },
  });
  expect((await runStudio(argumentsFor(world, WAVE))).code).toBe(0);
  expect(times[1] - times[0]).toBeGreaterThan(290);
});

test('fails a step that outlasts its limit', async () => {
  const { code, stdout } = await runStudio(
    argumentsFor(await startSmallWorld(), { ...WAVE, timeout_ms: 200 }),
  );
  expect({ code, stdout }).toEqual({ code: 1, stdout: 'failed 1 submit wave: timed out\n' });
});

test('fails a wait during which the session is lost', async () => {
  const world = await startSmallWorld();
  const running = runStudio(argumentsFor(world, { wait_ms: 600_000 }));
  await eventually(() => expect(methodsSentTo(world)).toContain('obs.report'));
  world.notify('session.state', { state: 'closed', reason: 'world_shutdown', status_seq: 1, ts_mono_ns: 0 });
  expect(await running).toMatchObject({ code: 1, stdout: 'failed 1 wait_ms 600000: session lost\n' });
});

test('exits 2 without opening a session if a later step cannot work in this world', async () => {
  const world = await startSmallWorld();
  const misshapen = { submit: { type: 'wave', params: { times: 'two' } } };
  const { code, stdout, stderr } = await runStudio(argumentsFor(world, WAVE, misshapen, { tick: 1 }));
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toContain('/steps/1/submit/params/times must be integer');
  expect(stderr).toContain('/steps/2 needs a lockstep session');
  expect(methodsSentTo(world)).toEqual(['initialize']);
});

test.for([
  ['absent.json', 'There is no file'],
  ['.', 'is a folder'],
])('exits 2 for a script that is not there: %s', async ([name, cause]) => {
  const { url } = await startSmallWorld();
  const { code, stderr } = await runStudio(['run', url, '--script', join(scratchFolder(), name)]);
  expect(code).toBe(2);
  expect(stderr).toContain('The script cannot be read');
  expect(stderr).toContain(cause);
});

test.for(['SIGINT', 'SIGTERM'])('closes its session on %s', async (signal) => {
  const world = await startSmallWorld();
  const child = spawn(process.execPath, [CLI, ...argumentsFor(world, WAVE, WAVE)]);
  const ended = Promise.all([once(child, 'close'), text(child.stdout)]);
  await eventually(() => expect(methodsSentTo(world)).toContain('action.submit'));
  child.kill(signal);
  expect(await ended).toEqual([
    [2, null],
    'failed 1 submit wave: interrupted\nskipped 2 submit wave: not run\n',
  ]);
  expect(methodsSentTo(world).at(-1)).toBe('session.close');
});
