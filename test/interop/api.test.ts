import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder, startSim } from '#test/support/processes.ts';
import { importApi } from '#test/support/programs.ts';

const { connect, openRecording } = await importApi();

const poseAt = (p_m) => ({ pose: { frame: 'base', p_m, q: [0, 0, 0, 1] } });

test.for(['streaming', 'lockstep'])('a program moves a %s awp-sim, and reads that back', async (mode) => {
  const sim = await startSim('--mode', mode, '--max-basis-age-ms', '10000');
  onTestFinished(() => sim.stop());
  const record = join(scratchFolder(), 'run.mcap');
  const arm = await connect(sim.url, { mode, record, name: 'reacher' });
  onTestFinished(() => arm.close());

  const basis = await arm.observe('proprio');
  const { id, state } = await arm.act('move_to_pose', poseAt([0.1, 0, 0.4]), { basis });
  expect(state).toBe('completed');
  await expect(arm.act('move_to_pose', poseAt([9, 0, 0]))).rejects.toMatchObject({
    kind: 'refused',
    code: 'AWP_ENVELOPE_EXCEEDED',
  });
  await arm.close();

  const recording = await openRecording(record);
  onTestFinished(() => recording.close());
  expect(await recording.sessions()).toMatchObject([{ agent: 'reacher', mode }]);
  expect(await recording.actions()).toMatchObject([
    { id, state, session: arm.session },
    { state: 'rejected', reason: 'AWP_ENVELOPE_EXCEEDED' },
  ]);
  expect((await recording.frameAt('proprio', Infinity)).value.p_m[0]).toBeCloseTo(0.1, 1);
  expect((await recording.findings()).filter(({ severity }) => severity === 'error')).toEqual([]);
});
