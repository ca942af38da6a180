import { describe, expect, it } from 'vitest';
import { conversation, openConversation, refusal, richManifest, wave } from '#test/support/conversation.ts';

const MS = 1e6;
const FORBIDDEN = refusal(4001, 'AWP_FORBIDDEN');
const CONFLICT = refusal(3004, 'AWP_ACTION_ID_CONFLICT');
const pose = (frame, q) => ({ params: { pose: { frame, p_m: [0, 0, 0], q } } });
const after = (talk, ms) => (talk.wait(ms), talk);

it.for([
  [
    'AWP-CTL-008 world: skips a number',
    (talk) => {
      talk.submit('a');
      talk.statusSeq++;
      return talk.status('a', 'completed');
    },
  ],
  [
    'AWP-LIF-009 world: two things',
    (talk) => {
      talk.start('a');
      return talk.event({ status_seq: 2 });
    },
  ],
  [
    'AWP-CLK-001 world: status is stamped earlier',
    (talk) => {
      talk.event();
      return talk.event({ ts_mono_ns: 0 });
    },
  ],
  [
    'AWP-CTL-008 world: wrong end',
    (talk) => {
      talk.start('a');
      return talk.resume(1, 1).answeredNs;
    },
  ],
  [
    'AWP-CTL-008 world: leaves something out',
    (talk) => {
      talk.start('a');
      talk.resume(0);
      return talk.status('a', 'executing', { status_seq: 2 });
    },
  ],
  [
    'AWP-CTL-008 agent: acknowledged before',
    (talk) => {
      talk.event();
      return talk.ask('ping', { origin_ns: 0, last_status_seq: 2 });
    },
  ],
  [
    'AWP-LIF-001 world: does not have',
    (talk) => {
      talk.submit('a');
      return talk.status('a', 'completed');
    },
  ],
  ['AWP-LIF-001 world: does not have', (talk) => talk.submit('a', {}, { state: 'executing' }).answeredNs],
  [
    'AWP-LIF-001 world: reason',
    (talk) => {
      talk.start('a');
      return talk.status('a', 'failed', { reason: 'approval_denied' });
    },
  ],
  [
    'AWP-LIF-001 world: after its end',
    (talk) => {
      talk.start('a');
      talk.status('a', 'completed');
      return talk.status('a', 'preempted');
    },
  ],
  [
    'AWP-VER-004 world: action.status notification does not fit',
    (talk) => {
      talk.start('a');
      const timeNs = talk.status('a', 'failed');
      talk.event();
      talk.call('session.close', {}, { result: {} });
      return timeNs;
    },
  ],
  [
    'AWP-ACT-010 world: refused or never submitted',
    (talk) => {
      talk.call('action.submit', wave('a'), FORBIDDEN);
      return talk.status('a', 'rejected', { reason: 'forbidden' });
    },
  ],
  [
    'AWP-SES-011 world: before its actions',
    (talk) => {
      talk.start('a');
      return talk.call('session.close', {}, { result: {} }).answeredNs;
    },
  ],
  [
    'AWP-AGT-004 agent: other content',
    (talk) => {
      talk.start('a');
      return talk.call('action.submit', wave('a', { deadline_ms: 5 }), CONFLICT).askedNs;
    },
  ],
  [
    'AWP-ACT-009 world: identical retry',
    (talk) => {
      talk.submit('a', { params: { x: 1, y: 2 } });
      return talk.call('action.submit', wave('a', { params: { y: 2, x: 1 } }), CONFLICT).answeredNs;
    },
  ],
  [
    'AWP-ACT-001 world: as a new action',
    (talk) => {
      talk.start('a');
      return talk.submit('a').answeredNs;
    },
  ],
  [
    'AWP-ERR-001 agent: final refusal',
    (talk) => {
      talk.call('action.submit', wave('a'), FORBIDDEN);
      return talk.ask('action.submit', wave('b'));
    },
  ],
  ['AWP-AGT-003 agent: without its grant', (talk) => talk.ask('action.submit', wave('a', { type: 'fly' }))],
  [
    'AWP-AGT-003 agent: without its grant',
    (talk) => talk.ask('action.submit', wave('a', { embodiment_id: 'leg' })),
  ],
  ['AWP-PRM-001 agent: call was made', (talk) => talk.call('world.reset', {}, FORBIDDEN).askedNs],
  [
    'AWP-ACT-002 agent: does not fit',
    (talk) => talk.ask('action.submit', wave('a', { params: { times: 'x' } })),
  ],
  ['AWP-ACT-002 agent: does not fit', (talk) => talk.ask('action.submit', wave('a', { preempt: 'blend' }))],
  ['AWP-UNI-002 agent: unit length', (talk) => talk.submit('a', pose('world', [0, 0, 0, 0])).askedNs],
  ['AWP-UNI-003 agent: not in the frame tree', (talk) => talk.submit('a', pose('map', [0, 0, 0, 1])).askedNs],
  [
    'AWP-LIF-002 world: 500 ms',
    (talk) => after(talk, 600).submit('a', {}, { received_ts_mono_ns: 0 }).answeredNs,
  ],
  ['AWP-SAF-010 agent: stale frame', (talk) => after(talk, 900).submit('a', { basis_ts_mono_ns: 0 }).askedNs],
  [
    'AWP-SAF-010 agent: stale frame',
    (talk) =>
      talk.call('action.submit', wave('a', { basis_ts_mono_ns: 0 }), refusal(3007, 'AWP_STALE_INTENT', true))
        .askedNs,
  ],
  ['AWP-ACT-007 agent: later than', (talk) => talk.submit('a', { basis_ts_mono_ns: 100 * MS }).askedNs],
  [
    'AWP-SAF-004 world: ran on',
    (talk) => {
      talk.start('a');
      after(talk, 2400).status('a', 'executing');
      const timeNs = after(talk, 200).status('a', 'executing');
      after(talk, 200).status('a', 'completed');
      return timeNs;
    },
  ],
  [
    'AWP-SAF-005 agent: went quiet',
    (talk) => {
      talk.start('a');
      return after(talk, 2000).status('a', 'failed', { reason: 'connection_lost' });
    },
  ],
])('finds %s', ([what, plant]) => {
  const talk = openConversation();
  talk.expectOnly(what, plant(talk));
});

it.for([
  ['AWP-AGT-003', 'AWP-ACT-003', (talk) => talk.submit('a', { type: 'fly' })],
  ['AWP-PRM-001', 'AWP-PRM-001', (talk) => talk.call('world.reset', {}, { result: {} })],
  ['AWP-ACT-002', 'AWP-ACT-002', (talk) => talk.submit('a', { params: { times: 'x' } })],
  [
    'AWP-AGT-004',
    'AWP-ACT-001',
    (talk) => {
      talk.submit('a');
      return talk.submit('a', { deadline_ms: 5 }, { status_seq: 1 });
    },
  ],
])('finds %s in an agent and %s in the world that lets it pass', ([agentRule, worldRule, plant]) => {
  const talk = openConversation();
  const { askedNs, answeredNs } = plant(talk);
  expect(talk.findings()).toMatchObject([
    { rule: agentRule, side: 'agent', timeNs: askedNs },
    { rule: worldRule, side: 'world', timeNs: answeredNs, severity: 'error' },
  ]);
});

it('times admission by an audit log’s clock, and not by a link’s', () => {
  const [logged, linked] = ['audit_record', undefined].map((log) => openConversation({ log }));
  const slowly = (talk) => {
    talk.ask('action.submit', wave('a'));
    return after(talk, 600).answer(talk.admission('a'));
  };
  logged.expectOnly('AWP-LIF-002 world: 500 ms', slowly(logged));
  slowly(linked);
  linked.expectNone();
});

describe('stays silent', () => {
  it('on updates, vendor reasons, cancels, retries and redeliveries', () => {
    const talk = openConversation();
    talk.start('a');
    talk.status('a', 'executing');
    talk.submit('a', {}, { state: 'executing', status_seq: 3 });
    const result = { action_id: 'a', state: 'cancelling', status_seq: ++talk.statusSeq };
    talk.call('action.cancel', { action_id: 'a' }, { result });
    talk.call('action.cancel', { action_id: 'a' }, { result });
    talk.status('a', 'failed', { reason: 'x-acme.jam' });
    talk.status('a', 'failed', { reason: 'x-acme.jam', status_seq: 5 });
    talk.call('session.close', {}, { result: {} });
    talk.expectNone();
  });

  it('on a lost admission that a resume replays', () => {
    const talk = openConversation();
    talk.event();
    talk.ask('action.submit', wave('a'));
    talk.statusSeq = 4;
    after(talk, 4000).resume(1);
    talk.status('a', 'accepted', { status_seq: 2 });
    talk.status('a', 'executing', { status_seq: 3 });
    talk.status('a', 'failed', { status_seq: 4, reason: 'connection_lost' });
    talk.submit('a', {}, { state: 'failed', status_seq: 4 });
    talk.expectNone();
  });

  it('on an id that the world may have forgotten', () => {
    const talk = openConversation();
    talk.start('a');
    talk.status('a', 'completed');
    after(talk, 5001).start('a');
    talk.expectNone();
  });

  it('on a retry after a refusal that allows one', () => {
    const talk = openConversation();
    talk.call('action.submit', wave('a'), refusal(3002, 'AWP_BUSY', true));
    talk.start('a');
    talk.expectNone();
  });

  it('on a long action while the agent pings', () => {
    const talk = openConversation();
    talk.start('a');
    for (let second = 0; second < 4; second++) {
      after(talk, 1000).ping();
      talk.status('a', 'executing');
    }
    talk.expectNone();
  });

  it('on two sessions that use the same ids and numbers at once', () => {
    const talk = openConversation();
    talk.submit('a');
    talk.connection = 2;
    talk.open({ session_id: 'second' });
    talk.submit('a', { deadline_ms: 5 }, { status_seq: 1 });
    for (talk.connection of [1, 2]) talk.status('a', 'executing', { status_seq: 2 });
    talk.expectNone();
  });

  it('on what follows from an unreadable line', () => {
    const talk = openConversation({ log: 'audit_record' });
    talk.submit('a');
    const timeNs = talk.studio({ event: 'log_fault', fault: 'unreadable', detail: '' });
    talk.statusSeq++;
    talk.status('a', 'completed');
    talk.status('b', 'executing');
    talk.answer({ result: {} });
    talk.expectOnly('AWP-AUD-002 log: could not be read', timeNs);
  });

  it('on what follows from an unreadable result of a resume', () => {
    const talk = openConversation({ log: 'audit_record' });
    talk.connection = 2;
    const timeNs = talk.studio({ event: 'log_fault', fault: 'unreadable', detail: '' });
    talk.event();
    talk.start('a');
    talk.expectOnly('AWP-AUD-002 log: could not be read', timeNs);
  });

  it('on a trace that begins in mid-session', () => {
    const talk = conversation({ log: 'trace' });
    talk.statusSeq = 7;
    talk.submit('a', {}, { state: 'executing' });
    talk.status('b', 'completed');
    talk.frame();
    talk.expectNone();
  });
});

it('finds in a clip only what the clip itself shows', () => {
  const talk = openConversation({ fromNs: 1000 * MS });
  talk.submit('a', { type: 'fly' });
  talk.frame();
  talk.wait(1000);
  talk.statusSeq = 40;
  talk.say('world', { id: 'earlier', result: {} });
  talk.status('a', 'completed');
  talk.status('b', 'executing');
  talk.frame('joints', { seq: 50 });
  talk.expectOnly('AWP-LIF-001 world: after its end', talk.status('a', 'executing'));
});

describe('where the world limits the age of a basis', () => {
  const limited = (request = undefined, change = {}) =>
    openConversation({ manifest: { ...richManifest({ max_basis_age_ms: 1000 }), ...change }, request });

  it('finds a stale intent that was admitted', () => {
    const [old, lapsed] = [after(limited(), 1100), after(limited(), 100)];
    old.expectOnly('AWP-SAF-013 world: stale intent', old.submit('a', { basis_ts_mono_ns: 0 }).answeredNs);
    const { answeredNs } = lapsed.submit('a', { basis_ts_mono_ns: lapsed.timeNs, valid_until_ns: 0 });
    lapsed.expectOnly('AWP-SAF-013 world: stale intent', answeredNs);
  });

  it('warns of an action without one, unless it is in lockstep or needs approval', () => {
    const talk = limited();
    talk.expectOnly('AWP-SAF-010 agent: no basis', talk.submit('a').askedNs);
    expect(talk.findings()[0].severity).toBe('warning');

    const action_schemas = richManifest().action_schemas.map((type) => ({
      ...type,
      requires_approval: true,
    }));
    for (const exempt of [
      limited({ mode: 'lockstep', embodiment: 'arm_01' }),
      limited(undefined, { action_schemas }),
    ]) {
      exempt.ask('action.submit', wave('a'));
      exempt.expectNone();
    }
  });
});
