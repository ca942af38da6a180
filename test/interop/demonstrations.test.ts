import { expect, test } from 'vitest';
import { peer } from '../support/environment.ts';
import { readWhole } from '../support/files.ts';
import { runToEnd, scratchFolder } from '../support/processes.ts';
import { dataService, recordedSession } from '../support/recorded-session.ts';

test('keeps each saved episode, and its Parquet steps carry episode, success, intervention and clamping', async () => {
  const service = dataService();
  await service.settle(scratchFolder());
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
  const { entries } = service.library();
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
    const { stdout, stderr } = await runToEnd(peer('python'), [
      '-c',
      'import duckdb, json, sys; print(json.dumps(duckdb.sql(sys.argv[1]).fetchall()))',
      sql,
    ]);
    expect(stderr).toBe('');
    return JSON.parse(stdout);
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
