import { describe, expect, it } from 'vitest';
import { conversation, openConversation, refusal, richManifest } from '#test/support/conversation.ts';

const MS = 1e6;
const LOCKSTEP = { request: { mode: 'lockstep', embodiment: 'arm_01' }, tick: 0 };
const WITH_STREAM = { stream_endpoints: [{ binding: 'ws' }, { binding: 'inline' }] };
const bytes = (length) => ({ payload: new Uint8Array(length) });
const pose = (frame, q) => ({ payload: { at: [{ frame, p_m: [0, 0, 0], q }] } });
const onStream = (talk) => {
  talk.socket(9, 'stream', 'opened', { parent: 1 });
  return { connection: 9, binding: 'stream' };
};
/** Sends frames a period apart, and returns their times. */
const frames = (talk, name, headers, periodMs = 100) =>
  headers.map((header) => {
    talk.wait(periodMs);
    return talk.frame(name, header);
  });
const repeated = (count, header = {}) => Array(count).fill(header);
const atTick = (tick, ms = tick * 20) => ({ tick, ts_mono_ns: ms * MS });
const tick = (talk, expected_tick, result) =>
  talk.call('world.tick', { expected_tick }, { result: { tick: result } }).answeredNs;

it.for([
  ['AWP-DAT-001 world: does not rise', (talk) => frames(talk, 'state', [{ seq: 2 }, { seq: 2 }, {}])[1]],
  ['AWP-DAT-001 agent: does not rise', (talk) => frames(talk, 'servo', [{ seq: 2 }, { seq: 1 }])[1]],
  ['AWP-DAT-001 world: lost frames', (talk) => frames(talk, 'joints', [{}, { seq: 3 }, {}])[1]],
  ['AWP-DAT-009 world: not a keyframe', (talk) => talk.frame('joints', { flags: 8 })],
  ['AWP-OBS-004 world: keyframe is missing', (talk) => talk.frame('joints', { flags: 0 })],
  [
    'AWP-OBS-004 world: keyframe is missing',
    (talk) => frames(talk, 'joints', [{}, ...repeated(5, { flags: 0 })])[4],
  ],
  [
    'AWP-TRN-008 world: after a resume',
    (talk) => {
      talk.frame();
      talk.resume();
      return talk.frame();
    },
  ],
  [
    'AWP-TRN-012 world: on a new stream',
    (talk) => frames(talk, 'joints', [{}, { record: onStream(talk) }])[1],
  ],
  ['AWP-TRN-005 world: not granted', (talk) => talk.frame('joints', { channel_id: 99 })],
  ['AWP-TRN-005 agent: not granted', (talk) => talk.frame('servo', { channel_id: 1 })],
  [
    'AWP-CLK-001 world: frame is stamped earlier',
    (talk) => frames(talk, 'joints', [{}, { ts_mono_ns: 0 }, {}])[1],
  ],
  ['AWP-OBS-006 world: no ts_send_ns', (talk) => talk.frame('joints', { ts_send_ns: undefined })],
  ['AWP-OBS-006 world: before it was captured', (talk) => talk.frame('joints', { ts_send_ns: 0 })],
  ['AWP-OBS-006 agent: has ts_send_ns', (talk) => talk.frame('servo', { ts_send_ns: 0 })],
  ['AWP-DAT-003 world: faster than granted', (talk) => frames(talk, 'joints', repeated(35), 50)[28]],
  ['AWP-MOD-001 world: modality', (talk) => talk.frame('joints', bytes(3))],
  [
    'AWP-MOD-001 world: modality',
    (talk) => frames(talk, 'photo', [{ payload: Uint8Array.of(0xff, 0xd8) }, bytes(9)])[1],
  ],
  ['AWP-MOD-001 world: modality', (talk) => frames(talk, 'depth', [bytes(16), bytes(15)])[1]],
  ['AWP-MOD-001 world: modality', (talk) => frames(talk, 'lidar', [bytes(12), bytes(13)])[1]],
  ['AWP-MOD-001 world: modality', (talk) => frames(talk, 'sound', [bytes(4), bytes(3)])[1]],
  ['AWP-MOD-001 world: schema', (talk) => talk.frame('joints', { payload: {} })],
  [
    'AWP-MOD-001 world: schema',
    (talk) => frames(talk, 'state', [...repeated(20), ...repeated(60, { payload: { phase: 1 } })])[64],
  ],
  ['AWP-DAT-007 world: header', (talk) => talk.frame('state', { payload: { tick: 1 } })],
  ['AWP-UNI-002 world: unit length', (talk) => talk.frame('state', pose('world', [1, 0, 0, 1]))],
  ['AWP-UNI-003 world: not in the frame tree', (talk) => talk.frame('state', pose('map', [0, 0, 0, 1]))],
  [
    'AWP-AGT-009 agent: streaming session',
    (talk) =>
      talk.call('world.tick', { expected_tick: 0 }, refusal(2002, 'AWP_TIME_MODEL_UNSUPPORTED')).askedNs,
  ],
])('finds %s', ([what, plant]) => {
  const talk = openConversation();
  talk.expectOnly(what, plant(talk));
});

it.for([
  ['AWP-OBS-002 world: no tick', (talk) => talk.frame()],
  ['AWP-TIM-011 world: expected_tick plus count', (talk) => tick(talk, 0, 2)],
  ['AWP-TIM-003 world: no frame', (talk) => frames(talk, 'joints', [atTick(0), atTick(2), atTick(3)])[1]],
  [
    'AWP-TIM-003 world: no frame',
    (talk) => {
      talk.frame('joints', atTick(0));
      const timeNs = tick(talk, 0, 1);
      talk.frame('joints', atTick(2));
      return timeNs;
    },
  ],
  [
    'AWP-TIM-013 world: keep step',
    (talk) => frames(talk, 'joints', [atTick(0), atTick(1), atTick(2, 45)])[2],
  ],
  ['AWP-TIM-013 world: keep step', (talk) => frames(talk, 'joints', [atTick(0), atTick(0, 5)])[1]],
])('finds %s in lockstep', ([what, plant]) => {
  const talk = openConversation(LOCKSTEP);
  talk.expectOnly(what, plant(talk));
});

it('finds that an observer advanced the world', () => {
  const granted = { channels: [], action_types: [], envelopes: [] };
  const talk = openConversation({ request: { mode: 'lockstep' }, granted });
  talk.expectOnly('AWP-TIM-012 world: observer', tick(talk, 0, 1));
});

it.for([
  ['AWP-UNI-003 world: not in the frame tree', { parent: 'map' }],
  ['AWP-UNI-002 world: unit length', { transform: { p_m: [0, 0, 0], q: [0, 0, 0, 0] } }],
  ['AWP-UNI-004 world: not published', { dynamic: true }],
])('finds %s in a frame tree', ([what, entry]) => {
  const talk = conversation();
  talk.expectOnly(what, talk.open({ frame_tree: { frames: [{ id: 'base', parent: null, ...entry }] } }));
});

describe('stays silent', () => {
  it('on gaps in a latest-wins channel, before a resync, and where the recorder dropped frames', () => {
    const talk = openConversation();
    frames(talk, 'state', [{}, { seq: 9 }]);
    frames(talk, 'joints', [{}, { seq: 9, flags: 9 }]);
    const timeNs = talk.studio({ event: 'loss', frames: 5, bytes: 50 });
    talk.frame('joints', { seq: 15 });
    talk.expectOnly('FILE-DROPPED log: not recorded', timeNs);
  });

  it('on an inline frame that the stream has overtaken', () => {
    const talk = openConversation();
    const record = onStream(talk);
    frames(talk, 'joints', [{}, { seq: 3, flags: 9, record }, { seq: 2, ts_mono_ns: 0 }, { seq: 4, record }]);
    talk.expectNone();
    expect(talk.fold.health.gapsAt('joints', Infinity)).toBe(0);
  });

  it('on frames that trail an unsubscribe, run ahead of a subscribe, or count afresh after it', () => {
    const talk = openConversation();
    talk.frame('joints', { seq: 7 });
    talk.call('obs.unsubscribe', { channels: ['joints'] }, { result: { granted: [] } });
    talk.frame();
    talk.ask('obs.subscribe', { channels: [{ channel: 'joints' }] });
    talk.frame('state', { channel_id: 99 });
    talk.answer({ result: { granted: talk.grants(['joints']) } });
    talk.frame('joints', { seq: 1 });
    talk.expectNone();
  });

  it('on frames that a stall has bunched together', () => {
    const talk = openConversation();
    talk.wait(10_000);
    for (let index = 0; index < 100; index++) talk.frame('joints', { ts_mono_ns: index * 100 * MS });
    talk.expectNone();
  });

  it('on an audit log’s frames, which have no payload and no send time', () => {
    const talk = openConversation({ log: 'audit_record' });
    talk.frame('joints', { ...bytes(0), ts_send_ns: undefined, record: { binding: 'logged', sha256: 'ab' } });
    talk.expectNone();
  });

  it('on a tick that a restore moves, and on stream frames that follow their result', () => {
    const talk = openConversation({ ...LOCKSTEP, ...WITH_STREAM });
    frames(talk, 'joints', [atTick(0), atTick(1), atTick(50, 20), atTick(0, 20)]);
    tick(talk, 0, 1);
    talk.frame('joints', atTick(1, 40));
    talk.expectNone();
  });

  it.for([
    { type: 'imu' },
    { type: 'object', $ref: '#/nowhere' },
    { type: 'object', $ref: '#' },
    { fields: 3 },
  ])('on a channel whose schema is %j', (schema) => {
    const manifest = richManifest();
    manifest.observation_channels[0].schema = schema;
    const talk = openConversation({ manifest });
    frames(talk, 'joints', repeated(2));
    talk.expectNone();
  });
});

it('counts the gaps of sessions that receive one channel at once', () => {
  const talk = openConversation();
  talk.connection = 2;
  talk.open({ session_id: 'second' });
  for (const [connection, seq] of [
    [1, 1],
    [2, 50],
    [1, 4],
    [2, 51],
  ])
    talk.frame('state', { seq, record: { connection } });
  expect(talk.fold.health.gapsAt('state', Infinity)).toBe(2);
  talk.expectNone();
});
