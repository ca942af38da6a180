import { describe, expect, it } from 'vitest';
import { conversation, openConversation, refusal, richManifest, wave } from '#test/support/conversation.ts';

const TAG = '[redacted:sha256:0123abcd]';
const text = (talk, author, value, more = {}) => talk.add({ kind: 'message', author, text: value, ...more });
const telemetry = (talk, params) => talk.say('world', { method: 'session.telemetry', params });
const malformed = {
  event: 'notice',
  problem: { kind: 'protocol-error', title: '', code: 'AWP_MALFORMED (1002)' },
};

it.for([
  ['AWP-CTL-001 world: not JSON-RPC', (talk) => text(talk, 'world', '{')],
  ['AWP-CTL-006 agent: batch', (talk) => text(talk, 'agent', '[]')],
  ['AWP-CTL-009 world: above 2^53', (talk) => telemetry(talk, { window_ms: 2 ** 53 })],
  ['AWP-CTL-002 agent: not one that this side sends', (talk) => talk.ask('action.sumbit')],
  ['AWP-CTL-002 world: not one that this side sends', (talk) => talk.say('world', { method: 'obs.report' })],
  ['AWP-TIM-006 world: session.telemetry notification does not fit', (talk) => telemetry(talk, {})],
  [
    'AWP-VER-004 agent: action.submit request does not fit',
    (talk) => talk.ask('action.submit', { type: 'wave' }),
  ],
  [
    'AWP-VER-004 world: obs.subscribe result does not fit',
    (talk) => talk.call('obs.subscribe', { channels: [{ channel: 'joints' }] }, { result: {} }).answeredNs,
  ],
  [
    'AWP-VER-004 agent: does not declare',
    (talk) => talk.ask('obs.subscribe', { channels: [{ channel: 'joints', hz: 1, 'x-acme.a': 1 }] }),
  ],
  [
    'AWP-ERR-001 world: error object',
    (talk) =>
      talk.call('action.submit', wave('a'), { error: { code: 3002, message: 'AWP_BUSY' } }).answeredNs,
  ],
  [
    'AWP-MAN-001 world: manifest',
    (talk) =>
      talk.call('world.manifest', {}, { result: { ...richManifest(), action_schemas: [] } }).answeredNs,
  ],
  [
    'AWP-TRN-013 world: Text',
    (talk) => {
      talk.socket(2, 'stream', 'opened', { parent: 1 });
      return text(talk, 'world', 'hello', { connection: 2 });
    },
  ],
  [
    'AWP-DAT-010 world: malformed',
    (talk) => {
      talk.socket(2, 'stream', 'opened', { parent: 1 });
      return talk.studio({ ...malformed, connection: 2 });
    },
  ],
  [
    'AWP-DAT-010 world: malformed',
    (talk) => {
      talk.frame();
      const params = { channel_id: 1, seq: 2, ts_mono_ns: 0, flags: 8, payload_b64: '' };
      const timeNs = talk.say('world', { method: 'obs.frame', params });
      talk.frame('joints', { seq: 3 });
      return timeNs;
    },
  ],
  [
    'AWP-DAT-010 agent: malformed',
    (talk) => {
      talk.socket(2, 'stream', 'opened', { parent: 1, tapped: true });
      const problem = {
        kind: 'protocol-error',
        title: 'The agent sent a malformed frame',
        code: 'AWP_MALFORMED',
      };
      return talk.studio({ event: 'notice', problem, connection: 2 });
    },
  ],
  ['AWP-CTL-001 world: answers no request', (talk) => talk.answer({ result: {} })],
  [
    'AWP-CTL-001 agent: id of one that is unanswered',
    (talk) => {
      talk.say('agent', { id: 9, method: 'session.transfer' });
      const timeNs = talk.say('agent', { id: 9, method: 'world.manifest' });
      talk.say('world', { id: 9, result: { transfer_token: 't', expires_in_ms: 1 } });
      talk.say('world', { id: 9, result: richManifest() });
      return timeNs;
    },
  ],
  [
    'AWP-CTL-001 world: passed over',
    (talk) => {
      const timeNs = talk.ask('world.manifest');
      talk.wait(11_000);
      talk.ping();
      talk.ping();
      return timeNs;
    },
  ],
  [
    'AWP-CTL-001 world: passed over',
    (talk) => {
      const timeNs = talk.ask('world.manifest');
      talk.call('session.close', {}, { result: {} });
      return timeNs;
    },
  ],
  ['AWP-CLK-007 world: impossible', (talk) => talk.ping('agent', { origin_ns: 0 }).answeredNs],
  ['AWP-CLK-007 agent: impossible', (talk) => talk.ping('world', { transmit_ns: 0 }).answeredNs],
  ['AWP-SAF-001 world: answered late', (talk) => talk.ping('agent', { transmit_ns: 6e9 }).answeredNs],
  [
    'AWP-CLK-006 agent: went back',
    (talk) => {
      talk.ping();
      return talk.ask('ping', { origin_ns: 0 });
    },
  ],
  ...[
    ['world', 'agent'],
    ['agent', 'world'],
  ].map(([lax, other]) => [
    `AWP-SAF-001 ${lax}: further apart`,
    (talk) => {
      talk.ping(other);
      talk.wait(4000);
      talk.ping(other);
      talk.wait(4000);
      return talk.ping(other).answeredNs;
    },
  ]),
])('finds %s', ([what, plant]) => {
  const talk = openConversation();
  talk.expectOnly(what, plant(talk));
});

describe('a log', () => {
  it.for([
    ['AWP-AUD-003 log: chain', 'chain'],
    ['AWP-AUD-001 log: hash', 'payload'],
    ['AWP-AUD-002 log: could not be read', 'unreadable'],
  ])('shows %s', ([what, fault]) => {
    const talk = openConversation({ log: 'audit_record' });
    talk.expectOnly(what, talk.studio({ event: 'log_fault', fault, detail: '' }));
  });

  it('is at fault for a credential in clear, unless it is a trace', () => {
    const [audit, trace, live] = ['audit_record', 'trace', undefined].map((log) => openConversation({ log }));
    const leak = (talk) =>
      talk.ask(
        'session.resume',
        { session_token: TAG, last_status_seq: 0 },
        { redacted: ['/params/session_token'] },
      );
    audit.expectOnly('AWP-AUD-006 world: in clear', leak(audit));
    for (const talk of [trace, live]) {
      leak(talk);
      talk.expectNone();
    }
  });

  it('has the manifest of its header judged', () => {
    const talk = conversation();
    talk.expectOnly(
      'AWP-MAN-001 world: manifest',
      talk.studio({ event: 'log_header', format: 'audit_record', manifest: {} }),
    );
  });

  it('may have the refusal of a decision that the session’s own agent sent', () => {
    const talk = openConversation({ log: 'audit_record' });
    const decision = { approval_id: 'ap', decision: 'approve' };
    talk.ask('safety.approval.respond', decision, { author: 'approver', connection: 0 });
    talk.answer(refusal(4001, 'AWP_FORBIDDEN'));
    talk.expectNone();
  });

  it('may begin with a reply', () => {
    const talk = conversation({ log: 'audit_record' });
    talk.answer({ result: {} });
    talk.expectNone();
  });
});

describe('stays silent', () => {
  it('on redacted values', () => {
    const talk = openConversation();
    talk.call('task.update', { task: { content: TAG } }, { result: {} });
    talk.submit('a', { params: { times: TAG } });
    talk.submit('b', { params: TAG });
    talk.status('b', 'executing');
    talk.expectNone();
  });

  it('on a vendor’s method, and on JSON that is only too deep for the studio', () => {
    const talk = openConversation();
    talk.call('x-acme.probe', {}, { error: { code: -32601, message: 'no such method: x-acme.probe' } });
    const timeNs = text(talk, 'world', `${'['.repeat(500)}${']'.repeat(500)}`);
    talk.expectOnly('FILE-UNCHECKED log: not checked', timeNs);
  });

  it('on a manifest that is only too costly to check', () => {
    const talk = conversation();
    const manifest = { ...richManifest(), time_models: Array.from({ length: 100_000 }, (_, index) => index) };
    talk.expectOnly('FILE-UNCHECKED log: not checked', talk.initialize(manifest));
  });

  it('on what follows from a message that was too large to record', () => {
    const talk = openConversation();
    talk.event();
    const timeNs = talk.studio({ event: 'unrecorded', detail: '' });
    talk.statusSeq++;
    talk.event();
    talk.expectOnly('FILE-DROPPED log: not recorded', timeNs);
  });

  it('on a submission that the tap refused', () => {
    const talk = openConversation();
    talk.ask('action.submit', wave('a'), { undelivered: true });
    talk.answer(refusal(4001, 'AWP_FORBIDDEN'), { author: 'studio', speaksFor: 'world' });
    talk.start('a');
    talk.expectNone();
  });

  it('on pings that were sent in time and arrived late', () => {
    const talk = openConversation();
    for (const origin_ns of [0, 5e9]) {
      talk.say('world', { id: origin_ns, method: 'ping', params: { origin_ns } });
      talk.wait(60_000);
    }
    talk.expectNone();
  });

  it('on timing once the studio has interfered', () => {
    const talk = openConversation();
    talk.ping();
    talk.ask('world.manifest');
    talk.studio({ event: 'intervention', action: 'silence', detail: '' });
    talk.wait(60_000);
    talk.ping();
    talk.expectNone();
  });
});

it('times pings again after the all-clear, and not across it', () => {
  const talk = openConversation();
  talk.ping();
  talk.studio({ event: 'intervention', action: 'silence', detail: '' });
  talk.wait(60_000);
  talk.studio({ event: 'intervention', action: 'all_clear', detail: '' });
  talk.ping();
  talk.expectNone();
  talk.wait(60_000);
  talk.ping();
  expect(talk.fold.findings.groupsAt(Infinity).map(({ rule }) => rule)).toContain('AWP-SAF-001');
});

it('counts a request that is found at fault late in its place in time', () => {
  const talk = openConversation();
  const firstNs = talk.ask('world.manifest');
  talk.connection = 2;
  talk.open({ session_id: 'second' });
  const secondNs = talk.ask('world.manifest');
  for (talk.connection of [2, 1]) talk.call('session.close', {}, { result: {} });
  expect(talk.fold.findings.groupsAt(firstNs)).toMatchObject([{ timeNs: firstNs, count: 1 }]);
  expect(talk.fold.findings.occurrenceAfter(0, firstNs)).toBe(secondNs);
});
