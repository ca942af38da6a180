import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { compareRuns } from '#main/analysis/queries/compare-runs.ts';
import { Recording } from '#main/analysis/recording.ts';
import { ROOT } from '#test/support/environment.ts';
import { eventually } from '#test/support/links.ts';
import { MS, recordedSession } from '#test/support/recorded-session.ts';
import { servoManifest, valueOf } from '#test/support/servo-world.ts';
import { connectPeer } from '#test/support/wire-peer.ts';
import { startShadow } from './bridge.ts';
import { recordedOriginal } from './recorded-original.ts';

/** Serves a recording, and opens an agent's session in it. */
async function shadowOf(recorded, range = { fromNs: 0, toNs: Infinity }, asked = {}) {
  await recorded.close();
  const file = await Recording.open(recorded.place.file);
  await file.read;
  const { source } = file;
  const original = recordedOriginal('run.mcap', { source, session: source.fold.sessions.at(), range });
  const [entries, onError] = [[], vi.fn()];
  const shadow = await startShadow(original, {
    port: 0,
    token: undefined,
    record: (entry) => entries.push(entry),
    onSession() {},
    onError,
  });
  onTestFinished(async () => {
    await shadow.close();
    await file.close();
    expect(onError).not.toHaveBeenCalled();
  });
  const open = async () => {
    const peer = await connectPeer(shadow.url);
    const embodiment = asked.embodiments ? undefined : 'arm_01';
    const request = {
      mode: original.mode,
      embodiment,
      subscribe: [{ channel: 'joints' }],
      admin: ['reset', 'snapshot', 'restore'],
    };
    let { tick } = (await peer.call('session.open', { ...request, ...asked })).result;
    const move = async (method, params) => {
      const { result, error } = await peer.call(method, params);
      tick = result?.tick ?? tick;
      return result?.tick ?? error.message;
    };
    await peer.call('ping', { origin_ns: 0 });
    return {
      ...peer,
      move,
      tick: (count = 1) => move('world.tick', { expected_tick: tick, count }),
      seen: () => peer.notices('obs.frame').map((frame) => valueOf(frame).n),
      states: () => peer.notices('action.status').map(({ state }) => state),
    };
  };
  return { open, agent: await open(), entries };
}

/** Two episodes. In the first, a wave fails at the second tick. */
function lockstepRun(change = {}) {
  const manifest = {
    ...servoManifest(),
    time_models: ['lockstep'],
    tick_policy: 'on_tick',
    tick_authority: 'barrier',
    ...change,
  };
  const granted = {
    channels: [{ channel: 'joints', rate_hz: null, channel_id: 1 }],
    action_types: ['wave'],
    envelopes: [],
  };
  const session = recordedSession().open({ mode: 'lockstep', manifest, granted, tick: 0 });
  let [advances, status_seq] = [0, 0];
  const status = (state, more = {}) => ({
    action_id: 'a',
    state,
    status_seq: ++status_seq,
    ts_mono_ns: advances * 20 * MS,
    ...more,
  });
  const show = (n, tick) => session.frame({ n }, { tick, ts_mono_ns: advances * 20 * MS });
  const advance = (n, tick, ...news) => {
    advances++;
    if (news.length > 0) session.notify('action.status', status(...news));
    return show(n, tick);
  };
  show(0, 0);
  session.call(
    'action.submit',
    { action_id: 'a', type: 'wave', params: { times: 2 } },
    { result: status('accepted') },
  );
  advance(1, 1, 'executing');
  const secondTickNs = advance(2, 2, 'failed', { reason: 'world_error', detail: 'Jammed' });
  advance(3, 3);
  session.call('world.reset', {});
  show(10, 0);
  advance(11, 1);
  return Object.assign(session, { secondTickNs });
}

test('gives a lockstep recording tick by tick, ends the session after its last, and starts again for the next agent', async () => {
  const { agent, open } = await shadowOf(lockstepRun());
  expect(agent.seen()).toEqual([0]);
  expect(await agent.tick(5)).toBe(5);
  expect(agent.seen()).toEqual([0, 1, 2, 3, 10, 11]);
  expect(await agent.tick()).toBe('AWP_SESSION_EXPIRED');
  expect(agent.notices('world.event').map(({ event }) => event)).toEqual([
    'x-awpstudio.original_reset',
    'world_shutdown',
  ]);
  expect((await open()).seen()).toEqual([0]);
});

test('takes a reset to the recording’s next, or else back to its last, and a restore to its snapshot', async () => {
  const { agent } = await shadowOf(lockstepRun());
  await agent.tick();
  const { result: snapshot } = await agent.call('world.snapshot');
  await agent.tick();
  expect(await agent.move('world.restore', snapshot)).toBe(1);
  expect(await agent.move('world.reset', {})).toBe(0);
  await agent.tick();
  await agent.move('world.reset', {});
  expect(agent.seen()).toEqual([0, 1, 2, 1, 10, 11, 10]);
});

test.for([
  [2, 'failed'],
  [3, 'completed'],
])(
  'an action lasts as the driver’s did, and fails with it only if it is the same (times: %i)',
  async ([times, ending]) => {
    const { agent, entries } = await shadowOf(lockstepRun());
    await agent.call('action.submit', { action_id: 'mine', type: 'wave', params: { times } });
    await agent.tick();
    expect(agent.states().at(-1)).toBe('executing');
    await agent.tick();
    expect(agent.states().at(-1)).toBe(ending);
    const told = entries
      .filter(({ kind }) => kind === 'studio')
      .map(({ submit, status }) => submit?.params ?? status.state);
    expect(told).toEqual([{ times: 2 }, 'accepted', 'executing', 'failed']);
  },
);

test('begins a range with the state at its start', async () => {
  const recorded = lockstepRun();
  const { agent } = await shadowOf(recorded, { fromNs: recorded.secondTickNs + 1, toNs: Infinity });
  expect(await agent.tick()).toBe(3);
  expect(agent.seen()).toEqual([2, 3]);
});

test('binds a group of embodiments, and admits what needs approval with nobody asked', async () => {
  const { embodiments, action_schemas } = servoManifest();
  const { agent } = await shadowOf(
    lockstepRun({
      embodiments: ['arm_01', 'arm_02'].map((id) => ({ ...embodiments[0], id, multi_bind_group: 'cell' })),
      action_schemas: action_schemas.map((type) => ({ ...type, requires_approval: true })),
    }),
    undefined,
    { embodiments: ['arm_01', 'arm_02'] },
  );
  const wave = { type: 'wave', params: {} };
  expect((await agent.call('action.submit', { ...wave, action_id: 'whose' })).error.code).toBe(-32_602);
  for (const id of ['arm_01', 'arm_02'])
    await agent.call('action.submit', { ...wave, action_id: id, embodiment_id: id });
  await agent.tick(2);
  expect(agent.states().filter((state) => state === 'completed')).toHaveLength(2);
});

test('passes each streaming frame on once, with its flags, no sooner than it came, and an e-stop with it', async () => {
  const manifest = servoManifest();
  manifest.observation_channels[0].keyframe_interval = 3;
  const recorded = recordedSession().open({ manifest });
  for (let n = 0; n < 6; n++) {
    recorded.frame({ n }, { flags: n % 3 === 0 ? 1 : 0 });
    recorded.wait(10);
  }
  recorded.notify('world.event', { event: 'e_stop_engaged', status_seq: 1, ts_mono_ns: recorded.timeNs });
  const { agent } = await shadowOf(recorded);
  await eventually(() => expect(agent.notices('world.event')).toMatchObject([{ event: 'e_stop_engaged' }]));
  expect(agent.seen()).toEqual([0, 1, 2, 3, 4, 5]);
  const frames = agent.notices('obs.frame');
  expect(frames.map(({ flags }) => flags)).toEqual([1, 0, 0, 1, 0, 0]);
  expect(frames[5].ts_send_ns - frames[0].ts_mono_ns).toBeGreaterThanOrEqual(50 * MS);
  const { error } = await agent.call('action.submit', { action_id: 'a', type: 'wave', params: {} });
  expect(error.message).toBe('AWP_ESTOP_ACTIVE');
});

test('loses no frame to a stall of its host', async () => {
  const recorded = recordedSession().open({ manifest: servoManifest() });
  const numbers = [...Array(40).keys()];
  for (const n of numbers) {
    recorded.frame({ n });
    recorded.wait(10);
  }
  const { agent } = await shadowOf(recorded);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
  await eventually(() => expect(agent.seen().at(-1)).toBe(39));
  expect(agent.seen()).toEqual(numbers);
});

test.for([true, false])(
  'opens the sample of a shadow run, with its driver (from its tables: %s)',
  async (usesTables) => {
    const file = await Recording.open(join(ROOT, 'test/formats/shadow-v2.mcap'), { usesTables });
    onTestFinished(() => file.close());
    await file.read;
    const { rows, first } = await compareRuns(file.source, file.source, new AbortController().signal, {
      isAgainstDriver: true,
    });
    expect(rows.map(({ a, b }) => [a.state, b.state])).toEqual(
      ['cancelled', 'completed', 'cancelled'].map((state) => [state, 'shadow']),
    );
    expect(first).toMatchObject({
      kind: 'setpoint',
      detail: expect.stringContaining('0.1 in A and 0.19 in B'),
    });
  },
);
