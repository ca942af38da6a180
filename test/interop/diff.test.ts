import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fileCommand } from '../support/file-commands.ts';
import { moveTo, simForTest } from '../support/links.ts';
import { runStudio, scratchFolder } from '../support/processes.ts';

const [NEAR, BACK] = [moveTo([0.05, 0, 0.4]), moveTo([0, 0, 0.4])];

/** Plays actions against a fresh awp-sim. Returns our recording, and the world's log, which has only hashes. */
async function play(mode, submits) {
  const sim = await simForTest('--mode', mode);
  const [script, recording] = ['script.json', 'run.mcap'].map((name) => join(scratchFolder(), name));
  writeFileSync(
    script,
    JSON.stringify({ embodiment: 'arm_01', steps: submits.map((submit) => ({ submit })) }),
  );
  await runStudio(['run', sim.url, '--script', script, '--out', recording]);
  await sim.stop();
  return { recording, log: join(sim.auditDir, readdirSync(sim.auditDir)[0]) };
}

async function diff(...args) {
  const { code, json } = await fileCommand('diff', ...args, '--json');
  return { code, ...json };
}

test(
  'compares lockstep runs by action and by frame, hashes against payloads',
  { timeout: 90_000 },
  async () => {
    const [one, again, other] = await Promise.all(
      [
        [NEAR, BACK],
        [NEAR, BACK],
        [NEAR, moveTo([0, 0.05, 0.4]), { type: 'stop', params: {} }],
      ].map((submits) => play('lockstep', submits)),
    );
    const same = await diff(one.recording, again.log);
    expect(same).toMatchObject({ code: 0, same: true, first_divergence: null, notes: [] });
    expect(same.actions).toHaveLength(2);
    expect(same.channels[0].compared).toBeGreaterThan(5);

    // awp-sim quotes action ids in arm_state, and only a payload can be read under the other run's ids.
    expect(await diff(one.log, again.log)).toMatchObject({
      code: 0,
      notes: [expect.stringMatching(/frames of arm_state could not be compared/)],
    });
    expect(await diff(one.log, other.log)).toMatchObject({
      code: 1,
      first_divergence: { kind: 'params', row: 1 },
    });
    expect(await diff(one.log, again.log, '--ignore-channel', 'arm_state')).toMatchObject({
      code: 0,
      notes: [],
    });

    const checked = await fileCommand('check', `${one.log}.absent`, one.log, again.log);
    expect(checked).toMatchObject({ code: 2, stdout: expect.stringContaining('in 2 files') });
    const out = join(scratchFolder(), 'late.mcap');
    const late = await fileCommand('export', one.log, '--format', 'mcap', '--out', out, '--from', '59:00.5');
    expect(late.stderr).toContain('nothing in that range');
    const turned = await fileCommand(
      'export',
      one.log,
      '--format',
      'mcap',
      '--out',
      out,
      '--from=1',
      '--to=0',
    );
    expect(turned).toMatchObject({ code: 2, stderr: expect.stringContaining('ends before it begins') });

    const changed = await diff(one.log, other.recording);
    expect(changed).toMatchObject({ code: 1, first_divergence: { kind: 'params', row: 1 } });
    expect(changed.first_divergence.detail).toBe('params.pose.p_m.1 is 0 in A and 0.05 in B');
    expect(changed.actions[2]).toMatchObject({ type: 'stop', a: null, differences: [{ kind: 'missing' }] });
    const { compared, differing } = changed.channels.find(({ channel }) => channel === 'proprio');
    expect(differing).toBeGreaterThan(0);
    expect(differing).toBeLessThan(compared);
  },
);

test(
  'compares streaming runs by action alone, unless they are one session',
  { timeout: 90_000 },
  async () => {
    // A busy machine can change a streaming outcome, so no verdict on two sessions is expected.
    const [one, again] = await Promise.all([play('streaming', [NEAR]), play('streaming', [NEAR])]);
    const apart = await diff(one.log, again.log);
    expect(apart).toMatchObject({
      channels: [],
      notes: [expect.stringMatching(/^Frames were not compared/)],
    });
    expect(apart.actions[0]).toMatchObject({
      a: { duration_s: expect.any(Number) },
      b: { duration_s: expect.any(Number) },
    });

    const bothEnds = await diff(one.recording, one.log);
    expect(bothEnds).toMatchObject({ code: 0, notes: [] });
    expect(bothEnds.channels.find(({ channel }) => channel === 'proprio').compared).toBeGreaterThan(0);
    expect(await runStudio(['diff', one.log, `${one.log}.absent`])).toMatchObject({ code: 2, stdout: '' });
  },
);
