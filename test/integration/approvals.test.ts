import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startDepot } from '#main/demo/depot.ts';
import { eventually, openLink, problemOf } from '#test/support/links.ts';
import { ManualClock } from '#test/support/manual-clock.ts';
import { findingsIn, watchedInbox } from '#test/support/operators.ts';
import { smallManifest, startSmallWorld } from '#test/support/small-world.ts';

const TOKEN = 'the-approvers-own-token';
const [APPROVE, DENY] = ['approve', 'deny'].map((decision) => ({ decision, operator: 'Ada' }));
const STANDING = { ...APPROVE, standing: { latitude: {}, durationMs: 2500 } };
const refusal = (code, message, detail) => ({ code, message, data: { retryable: false, detail } });

async function askingWorld({ policy = {}, respond = () => ({}), manifest = {}, methods = {} } = {}) {
  const small = smallManifest();
  const safety_policy = {
    ...small.safety_policy,
    approval_timeout_ms: 2000,
    standing_approvals: true,
    ...policy,
  };
  const world = await startSmallWorld({
    initialize: () => ({ ...small, safety_policy, ...manifest }),
    'safety.approval.respond': respond,
    ...methods,
  });
  const ask = (id, params = '{}') =>
    world.controls
      .at(-1)
      .socket.send(
        `{"jsonrpc":"2.0","method":"safety.approval_requested","params":{"approval_id":"${id}","action_id":"act-${id}","type":"wave",` +
          `"params":${params},"requester":{"session":"s1","embodiment":"arm_01"},"expires_at_ns":${(safety_policy.approval_timeout_ms + 1000) * 1e6}}}`,
      );
  const responses = () =>
    world.received.filter(({ method }) => method === 'safety.approval.respond').map(({ params }) => params);
  return { ...world, ask, responses };
}

async function onDuty(options = {}) {
  const clock = new ManualClock();
  const world = await askingWorld(options);
  const watched = watchedInbox({ clock, wallMs: () => clock.nowNs() / 1e6 });
  await watched.join('w', world.url, TOKEN);
  return { ...watched, world, clock };
}

test('keeps the newest 500 requests of a world open, and answers none of the others', async () => {
  const { inbox, world } = await onDuty();
  for (let count = 0; count < 502; count++) world.ask(`r${count}`);
  await eventually(() => expect(inbox.state.cards.at(-1)?.approvalId).toBe('r501'));
  expect(inbox.state.cards).toHaveLength(500);
  expect(world.responses()).toEqual([]);
});

test('gives one outcome each to requests answered out of order, clicked twice, or left to expire', async () => {
  const { inbox, world, clock, cards, entries, alerts } = await onDuty();
  expect(inbox.state.worlds[0].isVerified).toBe(false);
  for (const id of 'abc') world.ask(id);
  const [a, , c] = await cards(3);
  expect([inbox.state.worlds[0].isVerified, alerts.length]).toEqual([true, 3]);

  await inbox.decide(c.key, { ...DENY, note: 'Not now' });
  const clicks = await Promise.allSettled([inbox.decide(a.key, APPROVE), inbox.decide(a.key, APPROVE)]);
  expect(clicks.map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
  await problemOf(inbox.decide(a.key, DENY));
  await clock.advance(2000);

  expect(world.responses()).toEqual([
    { approval_id: 'c', decision: 'deny', note: 'Not now', 'x-awpstudio.operator': 'Ada' },
    { approval_id: 'a', decision: 'approve', 'x-awpstudio.operator': 'Ada' },
  ]);
  expect(inbox.state.cards).toEqual([]);
  expect(
    inbox.state.history.map(({ approvalId, result, decision }) => [approvalId, result, decision]),
  ).toEqual([
    ['b', 'expired', undefined],
    ['a', 'accepted', 'approve'],
    ['c', 'accepted', 'deny'],
  ]);
  expect(entries.filter(({ event }) => event === 'approval_decision')).toMatchObject([
    { ...DENY, note: 'Not now' },
    { ...APPROVE, actionId: 'act-a' },
  ]);
  expect(findingsIn(entries)).toEqual([]);
});

test('shows params exactly as they will run', async () => {
  const { world, cards } = await onDuty();
  const params = '{"v":0.5,"ok":false,"n":0,"at_ns":1790000000123456789}';
  world.ask('a', params);
  const [card] = await cards(1);
  expect(card.paramsText).toBe(params);
  expect(card.params.map(({ text }) => text)).toEqual(['0.5', 'false', '0', '1790000000123456789']);
});

test('puts the most urgent request of all worlds first', async () => {
  const { inbox, world, cards, join } = await onDuty();
  const hurried = await askingWorld({ policy: { approval_timeout_ms: 1000 } });
  await join('hurried', hurried.url, TOKEN);
  world.ask('a');
  await cards(1);
  hurried.ask('b');
  expect((await cards(2)).map(({ approvalId }) => approvalId)).toEqual(['b', 'a']);
  inbox.learn('w', 's1', 'act-a', { agent: 'planner', submission: { deadline_ms: 400 } });
  expect(inbox.state.cards[0]).toMatchObject({
    requester: { agent: 'planner' },
    deadline: { cause: 'action-deadline', leftMs: 400 },
  });
});

test('takes 3001 as settled elsewhere, but keeps a request whose standing approval may be what was refused', async () => {
  const { inbox, world, cards } = await onDuty({
    respond: () => {
      throw refusal(3001, 'AWP_PARAMS_INVALID');
    },
  });
  world.ask('a');
  const [{ key }] = await cards(1);
  await problemOf(inbox.decide(key, STANDING));
  expect(inbox.state).toMatchObject({ cards: [{ state: 'open' }], standing: [] });
  expect(await inbox.decide(key, APPROVE)).toMatchObject({ result: 'settled-elsewhere', outcome: undefined });
});

test('keeps the token and redacted params out of records and history, which survives a restart', async () => {
  let isFirst = true;
  const respond = () => {
    if (!isFirst) return {};
    isFirst = false;
    throw refusal(4001, 'AWP_FORBIDDEN', `${TOKEN} may not`);
  };
  const { inbox, world, cards, entries, historyPath } = await onDuty({
    respond,
    policy: { audit: { redact_paths: ['/params/login'] } },
  });
  world.ask('a', `{"login":{"pin":"hunter2"},"echo":"${TOKEN}","times":3}`);
  const [card] = await cards(1);
  expect(card.paramsText).toContain('hunter2');
  expect((await problemOf(inbox.decide(card.key, APPROVE))).code).toContain('4001');
  await inbox.decide(card.key, STANDING);
  inbox.learn('w', 's1', 'act-a', { outcome: { state: 'completed' } });

  expect(world.controls[0].request.headers.authorization).toBe(`Bearer ${TOKEN}`);
  expect(JSON.stringify(world.responses())).toContain('hunter2');
  expect(JSON.stringify(entries)).not.toContain(TOKEN);
  expect(JSON.stringify(entries.filter(({ author }) => author !== 'world'))).not.toContain('hunter2');
  await inbox.saved;
  expect(readFileSync(historyPath, 'utf8')).not.toMatch(new RegExp(`hunter2|${TOKEN}`));
  const next = watchedInbox({ historyPath }).inbox;
  await next.saved;
  const { history } = next.state;
  expect(history).toMatchObject([{ ...APPROVE, outcome: { state: 'completed' } }]);
  expect(history[0].params).toContainEqual({ path: '/times', text: '3' });
});

test('bounds the history, and leaves a newer studio’s file alone', async () => {
  const { inbox, world, cards, historyPath } = await onDuty();
  world.ask('a');
  await inbox.decide((await cards(1))[0].key, APPROVE);
  const saved = JSON.parse(readFileSync(historyPath, 'utf8'));
  for (const [version, kept] of [
    [1, 500],
    [2, 1],
  ]) {
    const text = JSON.stringify({ ...saved, version, records: Array(500).fill(saved.records[0]) });
    writeFileSync(historyPath, text);
    const next = watchedInbox({ historyPath });
    await next.join('w', world.url, TOKEN);
    world.ask('b');
    await next.inbox.decide((await next.cards(1))[0].key, DENY);
    expect(next.inbox.state.history).toHaveLength(kept);
    expect(readFileSync(historyPath, 'utf8') === text).toBe(version === 2);
  }
});

test('lists a standing approval until it expires, on the requester’s clock', async () => {
  const { inbox, world, cards, clock } = await onDuty();
  world.ask('a', '{"times":3}');
  const [{ key }] = await cards(1);
  await clock.advance(100);
  await inbox.decide(key, STANDING);
  expect(world.responses()[0].standing).toMatchObject({
    expires_at_ns: 3600e6,
    scope: { type: 'wave', predicate: { properties: { times: { const: 3 } } } },
  });
  expect(inbox.state.standing).toHaveLength(1);
  await clock.advance(2500);
  expect(inbox.state.standing).toEqual([]);
});

test('notes an offline period, reconnects, and neither queues nor repeats a decision', async () => {
  const { inbox, world, cards, clock, reaches, alerts } = await onDuty({ respond: () => undefined });
  for (const id of 'ab') world.ask(id);
  const [a, b] = await cards(2);
  const lost = inbox.decide(a.key, APPROVE);
  await eventually(() => expect(world.responses()).toHaveLength(1));
  world.controls[0].socket.terminate();
  expect((await lost).result).toBe('unconfirmed');
  await reaches('w', 'offline');
  expect((await problemOf(inbox.decide(b.key, APPROVE))).title).toBe('The inbox is offline');
  expect(alerts.at(-1).kind).toBe('offline');

  await clock.advance(50);
  await reaches('w', 'online');
  expect(inbox.state.worlds[0]).toMatchObject({ isVerified: false, offline: [{ fromAtMs: 0, toAtMs: 50 }] });
  for (const id of 'bc') world.ask(id);
  await eventually(() => expect(inbox.state.cards.map(({ approvalId }) => approvalId)).toEqual(['b', 'c']));
  expect([inbox.state.cards[0].key, world.responses().length]).toEqual([b.key, 1]);

  world.ask('b', '{"times":99}');
  await eventually(() => expect(inbox.state.history[0].key).toBe(b.key));
});

test('pings, and goes offline when the world falls silent', async () => {
  const { world, clock, reaches } = await onDuty({ methods: { ping: () => undefined } });
  await clock.advance(3000);
  await eventually(() => expect(world.received.at(-1).method).toBe('ping'));
  await clock.advance(6000);
  await reaches('w', 'offline');
});

test('counts down in simulated time in lockstep, and settles on what a tap shows', async () => {
  const { inbox, world, cards, clock } = await onDuty({
    manifest: { time_models: ['lockstep'], tick_policy: 'on_tick', tick_authority: 'barrier' },
  });
  world.ask('a');
  await cards(1);
  await clock.advance(2500);
  inbox.readClock('w', 's1', 1500e6);
  expect(inbox.state.cards[0].deadline).toMatchObject({
    clock: 'simulated',
    leftMs: 1500,
    endsAtMs: undefined,
  });
  const outcome = { state: 'cancelled', reason: 'cancelled_by_agent' };
  inbox.learn('w', 's1', 'act-a', { outcome });
  expect(inbox.state).toMatchObject({ cards: [], history: [{ result: 'settled-elsewhere', outcome }] });
});

test('decides a request that Depot held for it, with no finding beside the agent’s records', async ({
  onTestFinished,
}) => {
  const depot = await startDepot({ mode: 'streaming', port: 0, token: 'agent', approverToken: TOKEN });
  onTestFinished(() => depot.close());
  const { link, entries: shared } = await openLink(
    depot.url,
    { embodiments: ['robot_01'] },
    { token: 'agent' },
  );
  const id = await link.submit({
    type: 'rush_to',
    params: { pose: { frame: 'world', p_m: [3, 0, 0], q: [0, 0, 0, 1] }, speed_mps: 1.5 },
  });
  const { inbox, cards, add, reaches } = watchedInbox();
  let connections = 50;
  inbox.add('depot', {
    address: { url: depot.url },
    token: TOKEN,
    record: (entry) => shared.push(entry),
    nextConnection: () => ++connections,
  });
  const [card] = await cards(1);
  expect(card.envelope).toMatchObject([
    { path: '/pose/p_m', verdict: 'inside' },
    { text: '75% of the limit of 2 m/s.' },
  ]);
  await inbox.decide(card.key, { ...DENY, note: 'Someone is in the aisle' });
  expect(await link.ended(id)).toEqual({
    state: 'rejected',
    reason: 'approval_denied',
    detail: 'Someone is in the aisle',
  });
  await inbox.remove('depot');
  await link.close();
  expect(findingsIn(shared)).toEqual([]);

  add('wrong', depot.url, 'not-the-token');
  await reaches('wrong', 'offline');
  expect(inbox.state.worlds[0].problem.kind).toBe('unauthorized');
});
