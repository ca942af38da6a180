import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from '#test/support/environment.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { reachingAgent, recordSeeds } from '#test/support/scored-runs.ts';
import { smallManifest, smallReady } from '#test/support/small-world.ts';
import { createRunService } from './run-service.ts';

const service = createRunService();
const metrics = [
  { name: 'miss', expression: 'last(joints.distance_m)' },
  { name: 'most', expression: 'max(joints.distance_m)' },
];
const SCORING = { metrics, success: 'last(joints.distance_m) < 0.1' };
const seeds = (count) =>
  recordSeeds(join(scratchFolder(), 'a.mcap'), '1.0', [...Array(count).keys()], () => 0.01);

it('scores each episode on its own frames, and finds its worst moment', async () => {
  const agent = reachingAgent().open({ task: 'Reach' });
  agent.reset(4).move([0.5, 0.05]);
  const [peakNs, endNs] = agent.reset(5, { overtakes: true }).move([3, 0.5], { state: 'failed' });
  const { runs, fault, units } = await service.score(await agent.close(), SCORING);
  expect(runs).toMatchObject([
    {
      agent: { name: 'reacher', version: '1.0' },
      world: 'small',
      seed: 4,
      task: 'Reach',
      length_s: 0.04,
      outcome: 'completed',
    },
    {
      seed: 5,
      outcome: 'failed',
      actions: 1,
      failed_actions: 1,
      worst_s: endNs / 1e9,
      metric_times_s: { most: peakNs / 1e9 },
    },
  ]);
  expect(runs.map(({ success, metrics }) => [success, metrics])).toEqual([
    [true, { miss: 0.05, most: 1 }],
    [false, { miss: 0.5, most: 3 }],
  ]);
  expect([fault, units[0]]).toEqual([undefined, ['miss', 'm']]);
});

it('parts each channel at its own fresh frame when a new stream overtakes the last inline frames', async () => {
  const { talk, file, event, close } = reachingAgent();
  const manifest = smallManifest();
  manifest.observation_channels.push({ ...manifest.observation_channels[0], id: 'other' });
  const channels = ['joints', 'other'].map((channel, at) => ({ channel, rate_hz: null, channel_id: at + 1 }));
  talk.open({ mode: 'lockstep', manifest, tick: 0, granted: { channels, action_types: [], envelopes: [] } });
  const see = (channel_id, seq, binding) => {
    const frame = { channel_id, seq, ts_mono_ns: 0, tick: 0, flags: 1, payload: Buffer.from(`{"v":${seq}}`) };
    talk.add({ kind: 'frame', author: 'world', binding, frame });
  };
  see(1, 1, 'inline');
  talk.say('agent', { id: 'reset', method: 'world.reset', params: { seed: 3 } });
  see(1, 2, 'stream');
  see(2, 1, 'inline');
  see(2, 2, 'stream');
  event('world_resetting', { initiator: smallReady().session_id, kind: 'reset', initial_state: 'start' });
  talk.say('world', { id: 'reset', result: { tick: 0 } });
  await close();
  const metrics = channels.map(({ channel }) => ({ name: channel, expression: `first(${channel}.v)` }));
  expect((await service.score(file, { metrics })).runs).toMatchObject([
    { seed: 3, metrics: { joints: 2, other: 2 } },
  ]);
});

it('leaves out what a stream brings while a streaming world resets', async () => {
  const { talk, file, close } = reachingAgent();
  talk.open();
  const act = (action_id) => talk.call('action.submit', { action_id, type: 'wave', params: {} });
  const detail = { initiator: 'sess_1', kind: 'reset', initial_state: 'start' };
  act('a');
  talk.frame({ distance_m: 0.01 });
  talk.say('agent', { id: 'reset', method: 'world.reset', params: {} });
  talk.frame({ distance_m: 8 });
  talk.notify('world.event', { event: 'world_resetting', detail, status_seq: 1, ts_mono_ns: talk.timeNs });
  talk.frame({ distance_m: 9 });
  talk.say('world', { id: 'reset', result: {} });
  act('b');
  talk.frame({ distance_m: 2 });
  await close();
  expect((await service.score(file, SCORING)).runs.map(({ metrics }) => metrics.most)).toEqual([0.01, 2]);
});

it('begins a run with its reset’s frame where that has replaced the one before', async () => {
  const agent = reachingAgent().open({ sees: false }).reset(7, { seq: 2 });
  agent.move([0.01]);
  expect((await service.score(await agent.close(), SCORING)).runs).toMatchObject([{ metrics: { most: 1 } }]);
});

it('never mixes sessions that ran at once', async () => {
  const agent = reachingAgent().open({ session: 'a', version: '1' });
  agent.talk.connection = 2;
  agent.open({ session: 'b', version: '2' });
  for (const [connection, distance] of [
    [1, 0.01],
    [2, 20],
    [1, 0.02],
    [2, 0.7],
  ]) {
    agent.talk.connection = connection;
    agent.see(distance);
  }
  agent.event('e_stop_engaged');
  agent.leave();
  agent.talk.connection = 1;
  expect((await service.score(await agent.close(), SCORING)).runs).toMatchObject([
    { session: 'a', success: true, metrics: { miss: 0.02, most: 9 }, outcome: 'completed', interventions: 0 },
    { session: 'b', success: false, metrics: { miss: 0.7, most: 20 }, outcome: 'e_stop', interventions: 1 },
  ]);
});

it('does not judge a run whose condition has no value, or that lacks the frames for it', async () => {
  const agent = reachingAgent().open({ session: 'a' });
  agent.move([0.01]);
  agent.leave();
  agent.open({ session: 'b' });
  agent.event('world_resetting', { initiator: 'another', kind: 'reset' });
  agent.talk.call('action.submit', { action_id: 'open', type: 'wave', params: {} });
  const file = await agent.close();
  expect((await service.score(file, SCORING)).runs).toMatchObject([
    { success: true },
    { success: null, outcome: 'unfinished', metrics: { miss: null } },
  ]);
  const { runs, attempts } = await service.score(file, {
    metrics: [],
    success: 'last(joints.distanse_m) < 1',
  });
  expect(runs.map(({ success }) => success)).toEqual([null, null]);
  expect(attempts).toMatchObject([[expect.any(String), { advice: 'Did you mean “distance_m”?' }]]);
});

it('passes nothing in a file that is cut short or has a damaged chunk, though its tables are sound', async () => {
  const file = await seeds(3);
  const bytes = readFileSync(file);
  const flipped = Buffer.from(bytes);
  flipped[bytes.indexOf('awp-studio.tables') >> 1] ^= 0xff;
  for (const content of [bytes.subarray(0, bytes.indexOf('awp-studio.tables') - 60), flipped]) {
    writeFileSync(file, content);
    const { runs, fault } = await service.score(file, SCORING);
    expect(fault).toBeTypeOf('string');
    expect(runs.filter(({ success }) => success)).toEqual([]);
  }
});

it('goes by the outcome without a condition, and takes another program’s file for one run', async () => {
  const score = async (name, scoring = { metrics: [] }) =>
    (await service.score(join(ROOT, 'test/formats', name), scoring)).runs;
  expect(await score('recording-v1.mcap')).toMatchObject([
    { success: false, outcome: 'failed', actions: 2, basis_age_ms: { max: expect.any(Number) } },
  ]);
  expect(await score('foreign-clip-v2.mcap')).toMatchObject([
    { session: null, outcome: 'unknown', success: null },
  ]);
});

it('traces a run from its own start, and keeps a spike of one sample', async () => {
  const agent = reachingAgent().open();
  agent.reset(1).move([0.5]);
  agent.reset(2).move([0.5, 0.5]);
  agent.move(
    Array.from({ length: 4000 }, (_, at) => (at === 1234 ? 7 : 0.25)),
    { type: 'grip' },
  );
  const ref = { file: await agent.close(), session: 'sess_1', episode: 2 };
  const [trace, gone] = await service.trace(ref.file, [ref, { ...ref, episode: 3 }], {
    expression: 'joints.distance_m',
  });
  expect(trace).toMatchObject({
    unit: 'm',
    actions: [
      ['wave', 0],
      ['grip', 0.04],
    ],
  });
  expect([trace.seconds[0], trace.seconds.at(-1), Math.max(...trace.columns[0])]).toEqual([0, 80.04, 7]);
  expect(trace.seconds.length).toBeLessThan(1700);
  expect(gone.problem.title).toContain('no longer');
  expect(await service.offers(ref)).toMatchObject({
    positions: ['joints.p_m'],
    signals: expect.arrayContaining(['joints.p_m[2]']),
  });
});
