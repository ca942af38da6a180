import { expect, it } from 'vitest';
import { conversation, refusal, richManifest, wave } from '#test/support/conversation.ts';
import { smallReady } from '#test/support/small-world.ts';

const after = (talk, ms) => (talk.wait(ms), talk);
const envelope = (more) => ({ embodiment: 'arm_01', on_violation: 'reject', ...more });
const box = (frame, most) => ({
  spatial: {
    frame,
    aabb_m: [
      [0, 0, 0],
      [1, most, 1],
    ],
  },
});
const arm = (id, more) => ({ ...richManifest().embodiments[0], id, ...more });
const counts = (last_seq) => ({ stream: { frames_applied: last_seq, last_seq, clamped_count: 0 } });
const GATED = { type: { requires_approval: true }, policy: { approval_timeout_ms: 2000 } };
const STREAMING = { type: { duration: 'streaming', command_channel: 'servo', watchdog_ms: 100 } };
const QUEUE = { type: { preemption: 'queue', max_queue: 2 } };
const BLEND = { type: { preemption: 'blend' } };
const BOTH_ARMS = { mode: 'streaming', embodiments: ['arm_01', 'arm_02'] };
const PAIRED = { embodiments: ['arm_01', 'arm_02'].map((id) => arm(id, { multi_bind_group: 'arms' })) };
const SCENE = { state: { schema: { fields: ['entities'] } } };

/** `type` changes the declaration of `wave`, and `state` that of the channel. */
function opened({ type, policy, state, manifest: changes, granted, request, profiles = [] } = {}) {
  const manifest = { ...richManifest(policy), ...changes };
  Object.assign(manifest.action_schemas[0], type);
  Object.assign(manifest.observation_channels[1], state);
  const talk = conversation();
  talk.fold.profiles = profiles;
  talk.open({ manifest, request, granted: { ...smallReady().granted, channels: talk.grants(), ...granted } });
  return talk;
}

const queued = (talk, ...ids) => ids.forEach((id) => talk.submit(id, {}, { state: 'queued' }));
const pending = (talk) => (talk.submit('a', {}, { state: 'pending_approval' }), talk);
const scene = (talk, entities, relations) => talk.frame('state', { payload: { entities, relations } });
const decided = (talk, decision) => {
  const asked = { approval_id: 'p', ...wave('a'), requester: { session: 'sess_1' }, expires_at_ns: 1 };
  pending(talk).say('world', { method: 'safety.approval_requested', params: asked });
  talk.call('safety.approval.respond', { approval_id: 'p', decision }, { result: {} });
  talk.status('a', 'accepted');
};
const broken = (talk, event) => {
  talk.start('a');
  talk.status('a', 'failed', { reason: 'envelope' });
  talk.event({ event });
  after(talk, 1100).event();
};
const blended = (talk, more) => {
  talk.start('a');
  talk.submit('b');
  talk.status('a', 'preempted', more);
};
const streamed = (talk, lastSeq) => {
  talk.start('a');
  talk.frame('servo');
  talk.status('a', 'executing', counts(1));
  after(talk, 700).status('a', 'executing', counts(lastSeq));
};
const shared = (talk) => {
  talk.connection = 2;
  talk.open({ session_id: 'sess_2' });
  talk.connection = 1;
  talk.submit('a');
};
const submitMany = (talk, count) => Array.from({ length: count }, (_, index) => talk.submit(`a${index}`));
const LIMITED = { granted: { envelopes: [envelope({ max_action_rate_hz: 1 })] } };

it.for([
  ['AWP-MAN-001 twice', { manifest: { embodiments: [arm('arm_01'), arm('arm_01')] } }],
  ['AWP-ENV-001 enforced', { policy: { envelopes: [envelope({ embodiment: 'leg' })] } }],
  ['AWP-ENV-001 enforced', { policy: { envelopes: [envelope(box('world', -1))] } }],
  ['AWP-UNI-003 frame tree', { granted: { envelopes: [envelope(box('map', 1))] } }],
  [
    'AWP-ENV-002 clamped',
    LIMITED,
    (talk) => (talk.start('a'), talk.status('a', 'completed', { clamped: true })),
  ],
  ['AWP-ENV-003 no event', {}, (talk) => broken(talk, 'collision')],
  ['AWP-ENV-004 faster', LIMITED, (talk) => submitMany(talk, 10)],
  [
    'AWP-ENV-004 when to retry',
    {},
    (talk) => talk.call('action.submit', wave('a'), refusal(4002, 'AWP_ENVELOPE_EXCEEDED', true)),
  ],
  [
    'AWP-GAM-001 input_chunk',
    { type: { type: 'input_chunk' }, manifest: { embodiments: [arm('arm_01', { action_types: [] })] } },
  ],
  ['AWP-APR-001 without it', GATED, (talk) => talk.submit('a')],
  ['AWP-APR-002 denied', GATED, (talk) => decided(talk, 'deny')],
  ['AWP-APR-003 time out', GATED, (talk) => after(pending(talk), 2600).status('a', 'accepted')],
  [
    'AWP-APR-003 time out',
    GATED,
    (talk) => pending(talk).status('a', 'rejected', { reason: 'approval_timeout' }),
  ],
  ['AWP-APR-004 declares none', GATED, (talk) => talk.submit('a', {}, { approval_id: 'p' })],
  [
    'AWP-CMD-001 lockstep',
    { ...STREAMING, request: { mode: 'lockstep', embodiment: 'arm_01' } },
    (talk) => talk.submit('a'),
  ],
  ['AWP-CMD-002 without its', { ...STREAMING, granted: { channels: [] } }],
  ['AWP-CMD-003 no action', STREAMING, (talk) => talk.frame('servo')],
  ['AWP-CMD-004 completed', STREAMING, (talk) => (talk.start('a'), talk.status('a', 'completed'))],
  ['AWP-CMD-005 ran on', STREAMING, (talk) => streamed(talk, 1)],
  ['AWP-CMD-009 counts', STREAMING, (talk) => (talk.start('a'), talk.status('a', 'executing'))],
  ['AWP-PRE-002 longer', QUEUE, (talk) => queued(talk, 'a', 'b', 'c')],
  ['AWP-PRE-002 out of turn', QUEUE, (talk) => (queued(talk, 'a', 'b'), talk.status('b', 'accepted'))],
  ['AWP-PRE-003 beside', {}, (talk) => (talk.start('a'), talk.start('b'), talk.status('a', 'completed'))],
  ['AWP-PRE-004 blended', BLEND, blended],
  ['AWP-PRE-005 busy', { type: { preemption: 'reject' } }, (talk) => submitMany(talk, 2)],
  ['AWP-EMB-001 Two sessions', {}, shared],
  ['AWP-EMB-004 observer', { request: { mode: 'streaming' } }],
  ['AWP-EMB-005 together', { manifest: { embodiments: [arm('arm_01'), arm('arm_02')] }, request: BOTH_ARMS }],
  ['AWP-EMB-005 several', { manifest: PAIRED, request: BOTH_ARMS }, (talk) => talk.submit('a')],
  ['AWP-SCN-001 of its own', SCENE, (talk) => scene(talk, [{ id: 'a' }, { id: 'a' }])],
  [
    'AWP-SCN-001 used again',
    SCENE,
    (talk) => [[{ id: 'a', class: 'cup' }], [], [{ id: 'a', class: 'cat' }]].map((list) => scene(talk, list)),
  ],
  [
    'AWP-SCN-003 lacks',
    SCENE,
    (talk) => scene(talk, [{ id: 'a' }], [{ type: 'on', subject: 'a', object: 'b' }]),
  ],
])('finds %s', ([what, world, plant]) => {
  const talk = opened(world);
  plant?.(talk);
  const [, rule, words] = /^(\S+) (.*)$/.exec(what);
  const side = rule === 'AWP-CMD-003' ? 'agent' : 'world';
  expect(talk.findings()).toMatchObject([{ rule, side, title: expect.stringContaining(words), count: 1 }]);
});

it.for([
  ['an announced violation', {}, (talk) => broken(talk, 'envelope_violation')],
  ['a burst within the rate', LIMITED, (talk) => submitMany(talk, 6)],
  ['an approval', GATED, (talk) => decided(talk, 'approve')],
  [
    'a standing approval',
    { ...GATED, policy: { standing_approvals: true } },
    (talk) => talk.submit('a', {}, { approval_id: 'p' }),
  ],
  ['a live stream', STREAMING, (talk) => streamed(talk, 2)],
  [
    'a frame that trails its action',
    STREAMING,
    (talk) => (talk.start('a'), talk.status('a', 'preempted'), talk.frame('servo')),
  ],
  ['a queue in order', QUEUE, (talk) => (queued(talk, 'a', 'b'), talk.status('a', 'accepted'))],
  [
    'a late word of a replacement',
    {},
    (talk) => (talk.start('a'), talk.start('b'), talk.status('a', 'preempted')),
  ],
  ['a blend', BLEND, (talk) => blended(talk, { blended: true })],
  [
    'an entity that comes back',
    SCENE,
    (talk) => [[{ id: 'a' }], [], [{ id: 'a' }]].map((list) => scene(talk, list)),
  ],
  [
    'two arms at work',
    { type: { preemption: 'reject' }, manifest: PAIRED, request: BOTH_ARMS },
    (talk) => BOTH_ARMS.embodiments.map((id) => talk.submit(id, { embodiment_id: id })),
  ],
])('finds nothing in %s', ([, world, play]) => {
  const talk = opened(world);
  play(talk);
  talk.expectNone();
});

it.for([
  [
    'robotics',
    { policy: { envelopes: [envelope({ enforcement: 'measured' }), envelope({ max_velocity_mps: 1 })] } },
    'ROB-001 ROB-002 ROB-005 ROB-005 ROB-006 ROB-007',
  ],
  ['sim', {}, 'REP-001 REP-002 REP-003 SIM-001'],
  [
    'sim',
    {
      manifest: {
        initial_states: ['a'],
        capabilities: { seed: true, snapshot: true, replay: true, command_channels: true },
      },
    },
    '',
  ],
  [
    'gui',
    { manifest: { time_models: ['lockstep'] }, policy: { safe_state: undefined } },
    'GUI-001 GUI-002 GUI-003 GUI-005',
  ],
  ['realtime-av', {}, 'AV-001 AV-002'],
])('holds a world to the profile %s', ([profile, world, rules]) => {
  const talk = opened({ ...world, profiles: [profile] });
  talk.submit('a');
  for (let count = 0; count < 4; count++) after(talk, 100).frame('sound', { payload: new Uint8Array(2) });
  talk.say('world', { method: 'session.telemetry', params: { window_ms: 1000 } });
  expect(
    talk
      .findings()
      .map(({ rule }) => rule.slice('AWP-'.length))
      .sort()
      .join(' '),
  ).toBe(rules);
});
