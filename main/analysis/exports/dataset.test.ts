import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquetReadObjects } from 'hyparquet';
import { describe, expect, it } from 'vitest';
import { caseFile } from '#test/support/file-commands.ts';
import { readWhole } from '#test/support/files.ts';
import { recordedSession } from '#test/support/recorded-session.ts';
import { smallManifest, smallReady } from '#test/support/small-world.ts';

async function tablesOf(file, request = undefined) {
  const { path, notes } = await file.export('parquet', request);
  const read = (table) => {
    const [part] = readdirSync(join(path, table));
    return parquetReadObjects({ file: new Uint8Array(readFileSync(join(path, table, part))).buffer });
  };
  return { path, notes, actions: await read('actions'), steps: await read('steps') };
}

const channel = (id, modality, more = {}) => ({
  id,
  modality,
  rate_hz: 10,
  loss_class: 'latest-wins',
  schema: {},
  ...more,
});
const type = (name, more = {}) => ({
  ...smallManifest().action_schemas[0],
  type: name,
  params_schema: {},
  ...more,
});

/** A session that holds an arm and a gripper. Channel ids count from 1 through `observed`; the arm's setpoints are on 9. */
async function demonstration(
  play,
  observed = [channel('joints', 'proprio/json', { keyframe_interval: 5 })],
  request = undefined,
) {
  const session = recordedSession();
  const manifest = {
    ...smallManifest(),
    capabilities: { command_channels: true },
    embodiments: [
      { id: 'arm', kind: 'manipulator', action_types: ['servo', 'input_chunk'], channels: [] },
      { id: 'gripper', kind: 'gripper', action_types: ['grip'], channels: [] },
    ],
    observation_channels: observed,
    command_channels: [channel('servo_arm', 'servo/json')],
    action_schemas: [
      type('servo', { duration: 'streaming', command_channel: 'servo_arm', watchdog_ms: 200 }),
      type('input_chunk'),
      type('grip'),
    ],
  };
  const channels = [...observed.map(({ id }, index) => [id, index + 1]), ['servo_arm', 9]];
  const granted = {
    channels: channels.map(([name, channel_id]) => ({ channel: name, channel_id, rate_hz: 10 })),
    action_types: ['servo', 'input_chunk', 'grip'],
    envelopes: [],
  };
  session.call('initialize', {}, { result: manifest });
  session.call(
    'session.open',
    { mode: 'streaming', embodiments: ['arm', 'gripper'] },
    { result: smallReady({ granted }) },
  );
  let [status_seq, seq] = [0, 0];
  const stamped = (fields) => ({ ...fields, status_seq: ++status_seq, ts_mono_ns: session.timeNs });
  const frame = (author, channel_id, value, more) => {
    const payload = Buffer.from(JSON.stringify(value));
    const header = { channel_id, seq: ++seq, ts_mono_ns: session.timeNs, flags: 1 };
    return session.add({ kind: 'frame', author, binding: 'inline', frame: { ...header, payload }, ...more });
  };
  const status = (action_id, state, more) =>
    session.notify('action.status', stamped({ action_id, state, ...more }));
  play({
    ...session,
    status,
    now: () => session.timeNs,
    studio: (event) => session.add({ kind: 'studio', author: 'studio', ...event }),
    setpoint: (value, more) => frame('agent', 9, value, more),
    dropped: (value) => frame('world', 1, value, { undelivered: true }),
    start(action_id, name, more = {}) {
      const result = stamped({ action_id, state: 'accepted', received_ts_mono_ns: session.timeNs });
      session.call('action.submit', { action_id, type: name, params: {}, ...more }, { result });
      status(action_id, 'executing');
    },
  });
  await session.close();
  return tablesOf(await readWhole(session.place.file), request);
}

describe('an observation', () => {
  it('is the last keyframe with its own age, and never a delta', async () => {
    const { actions, steps } = await demonstration(({ frame, wait, now, start, setpoint }) => {
      frame({ q: 1 });
      wait(100);
      const basis_ts_mono_ns = now();
      frame({ q: 0.01 }, { flags: 0 });
      start('a', 'servo', { basis_ts_mono_ns });
      setpoint({ v: 1 });
    });
    for (const { observations, ages_ns } of [...actions, ...steps]) {
      expect(observations).toBe('{"joints":{"q":1}}');
      expect(JSON.parse(ages_ns).joints / 1e6).toBeCloseTo(100, 1);
    }
    expect([actions[0].standings, steps.length]).toEqual(['{"joints":"delivered"}', 1]);
  });

  it('is no frame that the tap dropped, and a step is no setpoint that was never sent', async () => {
    const { actions, steps, notes } = await demonstration(({ frame, dropped, start, setpoint }) => {
      frame({ q: 1 });
      for (let count = 0; count < 300; count++) dropped({ q: 2 });
      start('a', 'servo');
      setpoint({ v: 1 }, { undelivered: true });
      setpoint({ v: 2 });
    });
    const observations = '{"joints":{"q":1}}';
    expect([actions, steps]).toMatchObject([
      [{ observations }],
      [{ step: 0n, setpoint: '{"v":2}', observations }],
    ]);
    expect(notes).toContain('Left out: setpoints that were never delivered (1).');
  });

  it('that is raw can be decoded from the dataset alone, by the user’s layout too', async () => {
    const observed = [
      channel('depth', 'image/raw', { schema: { format: 'mono16', frame: 'head' } }),
      channel('lidar', 'pointcloud/xyz32'),
      channel('sound', 'audio/pcm', { schema: { rate_hz: 8000, sample_format: 'int16' } }),
    ];
    const play = ({ frame, start }) => {
      frame(Uint8Array.of(1, 0, 2, 1), { channel_id: 1 });
      frame(new Uint8Array(24), { channel_id: 2 });
      frame(new Uint8Array(6), { channel_id: 3 });
      start('a', 'grip');
    };
    const { path, actions } = await demonstration(play, observed, {
      channelLayouts: { depth: { width: 2, height: 1 } },
    });
    const { depth, lidar, sound } = JSON.parse(actions[0].observations);
    expect([depth.layout, lidar.layout, sound.layout]).toEqual([
      { format: 'mono16', width: 2, height: 1, stride: 4, byte_order: 'little', frame: 'head' },
      { points: 2, byte_order: 'little' },
      { sample_format: 's16le', rate_hz: 8000, channels: 1, samples: 3 },
    ]);
    expect(readFileSync(join(path, depth.file)).readUInt16LE(2)).toBe(258);
  });
});

it('names the embodiment that moved, of the two that a session holds', async () => {
  const { actions, steps } = await demonstration(({ start, setpoint }) => {
    start('a', 'servo');
    start('b', 'grip');
    setpoint({ v: 1 });
  });
  expect([...actions, ...steps].map(({ embodiment }) => embodiment)).toEqual(['arm', 'gripper', 'arm']);
});

it('has a step for each slot of an input_chunk that was played, with its episode', async () => {
  const chunk = (key) => ({ params: { slot_ms: 50, slots: Array(4).fill({ keys: [key] }) } });
  const { actions, steps } = await demonstration(({ frame, studio, start, status, wait }) => {
    studio({ event: 'armed', embodiment: 'arm', type: 'input_chunk' });
    studio({ event: 'episode', episode: 1, mark: 'start' });
    frame({ q: 1 });
    start('a', 'input_chunk', chunk('KeyW'));
    wait(30);
    frame({ q: 2 });
    wait(70);
    status('a', 'preempted', { aborted_at_progress: 0.5 });
    start('b', 'input_chunk', chunk('KeyA'));
    wait(200);
    status('b', 'completed');
    studio({ event: 'episode', episode: 1, mark: 'success' });
  });
  expect(
    steps.map(({ setpoint, observations }) => [
      JSON.parse(setpoint).keys[0],
      JSON.parse(observations).joints.q,
    ]),
  ).toEqual([['KeyW', 1], ['KeyW', 2], ...Array(4).fill(['KeyA', 2])]);
  for (const row of [...actions, ...steps])
    expect(row).toMatchObject({ embodiment: 'arm', episode: 1n, success: true, intervention: true });
});

it('has the world’s detail beside the reason', async () => {
  const { actions } = await demonstration(({ start, status, call }) => {
    start('a', 'grip');
    status('a', 'failed', { reason: 'world_error', detail: 'Jaw jammed' });
    const error = {
      code: 4002,
      message: 'AWP_ENVELOPE_EXCEEDED',
      data: { retryable: false, detail: 'Too far' },
    };
    call('action.submit', { action_id: 'b', type: 'grip', params: {} }, { error });
  });
  expect(actions).toMatchObject([
    { reason: 'world_error', detail: 'Jaw jammed' },
    { reason: 'AWP_ENVELOPE_EXCEEDED', detail: 'Too far' },
  ]);
});

it('has a log’s stamps to the nanosecond, from a clip of it too', async () => {
  const log = await readWhole(caseFile('streaming-stamps'));
  const clip = await readWhole((await log.export('mcap', { range: { fromNs: 0.3e9 } })).path);
  expect(log.query('moment', {}, log.query('places', { text: 'line 12' }).places[0].timeNs).sessionNs).toBe(
    401973140,
  );
  for (const file of [log, clip])
    expect((await tablesOf(file)).actions).toMatchObject([
      {
        ts_mono_ns: 401973140n,
        ended_ts_mono_ns: 401973140n,
        ages_ns: `{"proprio":${401973140 - 400120015}}`,
      },
    ]);
});
