import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { auditLines, moveTo, simForTest } from '../support/links.ts';
import { runStudio, scratchFolder } from '../support/processes.ts';

function run({ url }, script) {
  const file = join(scratchFolder(), 'script.json');
  writeFileSync(file, typeof script === 'string' ? script : JSON.stringify(script));
  return runStudio(['run', url, '--script', file]);
}

const sentTo = (sim, method) =>
  auditLines(sim).flatMap(({ body }) => (body.method === method ? body.params : []));

test.for(['streaming', 'lockstep'])(
  'the documented example prints what the docs say, in %s',
  async (mode) => {
    const docs = readFileSync(new URL('../../docs/scripts.md', import.meta.url), 'utf8');
    const [script, stdout] = ['json', 'text'].map((kind) => docs.split(`\`\`\`${kind}\n`)[1].split('```')[0]);
    // When the arm arrives depends on the run.
    const timeless = (text) => text.replace(/ at [\d.]+ s(, tick \d+)?,/, ' at a time,');
    const ran = await run(await simForTest('--mode', mode), script);
    expect({ ...ran, stdout: timeless(ran.stdout) }).toEqual({
      code: 0,
      stdout: timeless(stdout),
      stderr: '',
    });
  },
);

test('plays every kind of step in lockstep, and ticks through a rate limit', async () => {
  const sim = await simForTest('--mode', 'lockstep', '--features', 'sim,task');
  const { code, stdout, stderr } = await run(sim, {
    ...{ embodiment: 'arm_01', admin: ['snapshot', 'restore', 'reset'], seed: 3, channels: ['proprio'] },
    steps: [
      { snapshot: 'start' },
      { submit: moveTo([0.3, 0, 0.4]), as: 'reach', expect: 'admitted' },
      { tick: 5 },
      { cancel: 'reach' },
      { await: 'reach', expect: 'cancelled', reason: 'cancelled_by_agent' },
      { submit: { type: 'stop' } },
      { submit: { type: 'stop' } },
      { restore: 'start' },
      { subscribe: ['arm_state'] },
      { unsubscribe: ['proprio'] },
      { task: 'Rest.' },
      { wait_ms: 1 },
      { reset: { initial_state: 'home' } },
    ],
  });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout.trim().split('\n')).toEqual([
    'ok 1 snapshot start: done',
    'ok 2 submit move_to_pose: admitted',
    'ok 3 tick 5: done',
    'ok 4 cancel reach: done',
    'ok 5 await reach: cancelled (cancelled_by_agent)',
    'ok 6 submit stop: completed',
    'ok 7 submit stop: completed',
    'ok 8 restore start: done',
    'ok 9 subscribe arm_state: done',
    'ok 10 unsubscribe proprio: done',
    'ok 11 task: done',
    'ok 12 wait_ms 1: done',
    'ok 13 reset: done',
  ]);
  expect(auditLines(sim).filter(({ body }) => body.error?.data.retry_after_ms)).not.toEqual([]);
  for (const method of ['world.restore', 'task.update', 'world.reset'])
    expect(sentTo(sim, method)).toHaveLength(1);
});

test('states a basis, except for a type that needs approval', async () => {
  const sim = await simForTest('--mode', 'lockstep', '--features', 'approval');
  const steps = [{ submit: { type: 'stop' } }, { tick: 5 }, { submit: { type: 'park' }, expect: 'admitted' }];
  expect((await run(sim, { embodiment: 'arm_01', steps })).code).toBe(0);
  expect(sentTo(sim, 'action.submit').map((params) => 'basis_ts_mono_ns' in params)).toEqual([true, false]);
});
