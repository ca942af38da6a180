import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startDepot } from '#main/demo/depot.ts';
import { peer } from '../support/environment.ts';
import { fileCommand } from '../support/file-commands.ts';
import { readWhole } from '../support/files.ts';
import { openLink, simForTest } from '../support/links.ts';
import { DEADMAN, input, latestOf, operatorOf } from '../support/operators.ts';
import { runToEnd, scratchFolder } from '../support/processes.ts';
import { dataService, recordedSession } from '../support/recorded-session.ts';

async function duckdb(sql) {
  const program = 'import duckdb, json, sys; print(json.dumps(duckdb.sql(sys.argv[1]).fetchall()))';
  const { stdout, stderr } = await runToEnd(peer('python'), ['-c', program, sql]);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

test('keeps each saved episode, and its Parquet steps carry episode, success, intervention and clamping', async () => {
  const service = dataService();
  await service.openLibrary(scratchFolder());
  const session = recordedSession({ service, place: 'library' }).open();
  let [seq, status_seq] = [0, 1];
  const studio = (event) => session.add({ kind: 'studio', author: 'studio', ...event });
  const setpoint = () => {
    const frame = {
      channel_id: 9,
      seq: ++seq,
      ts_mono_ns: 0,
      flags: 1,
      payload: Buffer.from(`{"v":${seq}}`),
    };
    session.add({ kind: 'frame', author: 'agent', binding: 'inline', frame });
  };
  const report = (clamped_count) =>
    session.notify('action.status', {
      action_id: 'a',
      state: 'executing',
      status_seq: ++status_seq,
      ts_mono_ns: 0,
      stream: { frames_applied: seq, last_seq: seq, clamped_count },
    });

  const result = { action_id: 'a', state: 'accepted', status_seq, ts_mono_ns: 0, received_ts_mono_ns: 0 };
  session.call('action.submit', { action_id: 'a', type: 'wave', params: {} }, { result });
  setpoint();
  studio({ event: 'armed', embodiment: 'arm_01', type: 'wave' });
  ['success', 'discard', 'failure', 'interrupted'].forEach((mark, index) => {
    studio({ event: 'episode', episode: index + 1, mark: 'start' });
    setpoint();
    report(index >= 2 ? 1 : 0);
    studio({ event: 'episode', episode: index + 1, mark });
  });
  await session.close();
  const { entries } = service.onDisk();
  expect(entries.map(({ keptAs }) => keptAs).sort()).toEqual([
    'Episode 1: success',
    'Episode 3: failure',
    'Episode 4: interrupted',
    undefined,
  ]);

  const stepsOf = async (name) => {
    const { path } = await (
      await readWhole(entries.find(({ keptAs }) => keptAs === name).path)
    ).export('parquet');
    const sql = `select setpoint, episode, success, intervention, clamped from '${path}/steps/*.parquet' order by step`;
    return duckdb(sql);
  };
  expect(await stepsOf(undefined)).toEqual([
    ['{"v":1}', null, null, false, false],
    ['{"v":2}', 1, true, true, false],
    ['{"v":3}', null, null, true, false],
    ['{"v":4}', 3, false, true, true],
    ['{"v":5}', null, null, true, false],
  ]);
  expect(await stepsOf('Episode 3: failure')).toEqual([['{"v":4}', 3, false, true, true]]);
});

/** Drives forward for one episode until `hasMoved`. Returns how many steps of each kind, embodiment and label it gave, and the elements of a dataset's action that moved. */
async function demonstrate(watched, embodiment, type, hasMoved) {
  const session = recordedSession();
  const startMs = performance.now();
  const record = (entry) => {
    session.timeNs = Math.max(session.timeNs, Math.round((performance.now() - startMs) * 1e6));
    session.add(entry);
  };
  watched.entries.forEach(record);
  watched.entries.push = record;
  const mark = (what) =>
    record({ kind: 'studio', author: 'studio', event: 'episode', episode: 1, mark: what });
  mark('start');
  const { teleop, holdUntil } = operatorOf(watched, embodiment, type, { viewChannel: 'proprio' });
  await holdUntil(input({ left_y: -1 }, [DEADMAN]), () => expect(hasMoved()).toBe(true));
  await teleop.close();
  await watched.link.close();
  mark('success');
  await session.close();
  const { path } = await (await readWhole(session.place.file)).export('parquet');
  const dataset = join(scratchFolder(), 'dataset');
  const args = ['export', session.place.file, '--format', 'lerobot', '--out', dataset, '--max-gap', '60'];
  expect((await fileCommand(...args)).stderr).toContain('Wrote 1 episode');
  const { names } = JSON.parse(readFileSync(join(dataset, 'meta/info.json'), 'utf8')).features.action;
  const { min, max } = JSON.parse(readFileSync(join(dataset, 'meta/stats.json'), 'utf8')).action;
  const moved = names.filter((_, at) => min[at] !== 0 || max[at] !== 0);
  const rows = await duckdb(
    `select kind, embodiment, episode, success, count(*) from '${path}/steps/*.parquet' where kind != 'tick' group by all`,
  );
  return { rows, moved };
}

test('a drive of awp-sim’s arm, with the gripper bound too, has steps of the arm', async () => {
  const sim = await simForTest('--features', 'servo,gripper');
  const watched = await openLink(sim.url, {
    embodiments: ['arm_01', 'gripper_01'],
    subscribe: [{ channel: 'proprio' }, { channel: 'gripper_state' }],
  });
  const { rows, moved } = await demonstrate(
    watched,
    'arm_01',
    'servo',
    () => latestOf(watched, 'proprio').p_m[0] > 0.01,
  );
  expect(rows).toEqual([['setpoint', 'arm_01', 1, true, expect.any(Number)]]);
  expect(moved).toEqual([expect.stringMatching(/v_mps\[0\]$/), 'actions.gripper_move.width_m']);
});

test.each(['streaming', 'lockstep'])(
  'a drive of Depot by input_chunk in %s has steps with their episode',
  async (mode) => {
    const depot = await startDepot({ mode, port: 0 });
    onTestFinished(() => depot.close());
    const watched = await openLink(depot.url, {
      mode,
      embodiments: ['robot_01'],
      subscribe: [{ channel: 'proprio' }],
    });
    const { rows, moved } = await demonstrate(
      watched,
      'robot_01',
      'input_chunk',
      () => latestOf(watched, 'proprio').pose.p_m[0] > 0.05,
    );
    expect(rows).toEqual([['input', 'robot_01', 1, true, expect.any(Number)]]);
    expect(moved).toEqual(['actions.input_chunk.sticks.left_y']);
  },
);
