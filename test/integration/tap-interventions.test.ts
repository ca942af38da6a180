import { once } from 'node:events';
import { expect, test } from 'vitest';
import { decodeFrame, encodeFrame, KEYFRAME, RESYNC } from '#shared/awp/frames.ts';
import { conforms } from '#shared/awp/validation.ts';
import { eventually, problemOf } from '../support/links.ts';
import { smallManifest } from '../support/small-world.ts';
import { dialStream, openAgent, resumeAgent, tappedSession } from '../support/taps.ts';

const SUBMITS = [{ method: 'action.submit' }];
const TRANSFER_TOKEN = 'tt_minted_for_the_operator';
const idsOf = (calls) => calls.map(({ action_id }) => action_id);

let cancelSeq = 100;
const ANSWERS = {
  'action.cancel': ({ action_id }) => ({ action_id, state: 'cancelled', status_seq: ++cancelSeq }),
  'session.transfer': () => ({ transfer_token: TRANSFER_TOKEN, expires_in_ms: 30_000 }),
  'world.tick': ({ expected_tick }) => ({ tick: expected_tick + 1 }),
};

test('a breakpoint holds its type while all else flows, and the record follows the world’s view', async () => {
  const { agent, handle, held, arrived, messages, interventions } = await tappedSession();
  handle.setBreakpoints([{ method: 'action.submit', type: 'wave' }]);
  const [first, second] = [agent.submit('a1'), agent.submit('a2')];
  await agent.submit('a3', { type: 'other' });
  await agent.ping();
  const [one, two] = await held(2);
  expect(one).toMatchObject({ method: 'action.submit', actionId: 'a1', type: 'wave', staleAtMs: undefined });
  expect(idsOf(arrived('action.submit'))).toEqual(['a3']);

  handle.release(one.handle);
  expect((await first).result.state).toBe('accepted');
  handle.refuse(two.handle);
  expect((await second).error).toMatchObject({ code: 3002, data: { retryable: true } });
  expect(() => handle.release(two.handle)).toThrow('no longer held');
  await agent.ping();

  expect(idsOf(arrived('action.submit'))).toEqual(['a3', 'a1']);
  const submits = messages().filter(({ method }) => method === 'action.submit');
  expect(submits.map(({ params, undelivered }) => [params.action_id, undelivered])).toEqual([
    ['a3', undefined],
    ['a1', undefined],
    ['a2', true],
  ]);
  expect(messages().filter(({ author }) => author === 'studio')).toMatchObject([
    { speaksFor: 'world', error: { code: 3002 } },
  ]);
  expect(interventions()).toEqual(['breakpoints', 'hold', 'hold', 'release', 'refuse']);
});

test('leaves no part of a token where it cuts the params of a held request short', async () => {
  const { agent, handle, held } = await tappedSession();
  handle.setBreakpoints(SUBMITS);
  void agent.submit('a1', { params: { say: '.'.repeat(1982) + agent.ready.session_token } });
  const [{ params }] = await held(1);
  expect(params.slice(-11)).toBe('.[redacted:');
});

test('shows a held request without what the manifest has redacted, and passes it on whole', async () => {
  const manifest = smallManifest();
  manifest.safety_policy.audit = { redact_paths: ['/params/pin'] };
  const { agent, handle, held, arrived } = await tappedSession({ initialize: () => manifest });
  handle.setBreakpoints(SUBMITS);
  const submitted = agent.submit('a1', { params: { pin: 4711, times: 2 } });
  const [request] = await held(1);
  expect(JSON.parse(request.params)).toEqual({ pin: expect.stringMatching(/^\[redacted/), times: 2 });
  handle.release(request.handle);
  await submitted;
  expect(arrived('action.submit')).toMatchObject([{ params: { pin: 4711 } }]);
});

test('says when a held intent goes stale, by its basis or its validity', async () => {
  const ping = ({ origin_ns }) => ({ origin_ns, receive_ns: 500e9, transmit_ns: 500e9 });
  const { agent, handle, held } = await tappedSession({ ping });
  const before = Date.now();
  await agent.ping();
  const after = Date.now();
  handle.setBreakpoints(SUBMITS);
  void agent.submit('a1', { basis_ts_mono_ns: 490e9 });
  void agent.submit('a2', { basis_ts_mono_ns: 490e9, valid_until_ns: 520e9 });
  const [byBasis, byValidity] = await held(2);
  for (const pongMs of [byBasis.staleAtMs - 50_000, byValidity.staleAtMs - 20_000]) {
    expect(pongMs).toBeGreaterThan(before - 1000);
    expect(pongMs).toBeLessThan(after + 1000);
  }
});

test('steps a lockstep agent one tick at a time', async () => {
  const { agent, handle, held, arrived } = await tappedSession(ANSWERS, { open: { mode: 'lockstep' } });
  handle.setBreakpoints([{ method: 'world.tick' }]);
  for (const expected_tick of [0, 1]) {
    const answer = agent.call('world.tick', { expected_tick });
    await held(1);
    await agent.ping();
    expect(arrived('world.tick')).toHaveLength(expected_tick);
    handle.step();
    expect((await answer).result).toEqual({ tick: expected_tick + 1 });
  }
  expect(() => handle.step()).toThrow('No tick');
});

const event =
  (name) =>
  ({ world }) =>
    world.notify('world.event', { event: name, status_seq: 1, ts_mono_ns: 0 });

test.for([
  ['a cancel', ({ agent }) => agent.call('action.cancel', { action_id: 'a0' }), 3002],
  ['a close', ({ agent }) => agent.call('session.close'), 2003],
  ['a disconnect', ({ agent }) => agent.socket.terminate(), 3002],
  ['a resume elsewhere', ({ tap, agent }) => resumeAgent(tap.url, agent.ready), 3002],
  ['the agent’s own transfer', ({ agent }) => agent.call('session.transfer'), 3002],
  ['the studio’s transfer', ({ handle }) => handle.requestTransfer(), 3002],
  ['a takeover', event('embodiment_transferred'), 3002],
  ['safe state', event('safe_state_entered'), 3002],
  ['an e-stop', event('e_stop_engaged'), 3005],
  ['a stop', ({ handle }) => handle.stop(), 3002],
])('%s refuses the submissions being held', async ([, cause, code]) => {
  const session = await tappedSession(ANSWERS);
  session.handle.setBreakpoints(SUBMITS);
  void session.agent.submit('a1');
  await session.held(1);
  await cause(session);
  await session.held(0);
  expect(session.messages().filter(({ error }) => error)).toMatchObject([
    { speaksFor: 'world', error: { code } },
  ]);
  await session.tap.close();
  expect(session.arrived('action.submit')).toEqual([]);
});

test('delay and jitter keep order in both directions', async () => {
  const { world, agent, handle } = await tappedSession();
  handle.setFaults({ delayMs: 40, jitterMs: 60 });
  const startMs = performance.now();
  await Promise.all(Array.from({ length: 50 }, agent.ping));
  expect(performance.now() - startMs).toBeGreaterThanOrEqual(80);
  const ids = Array.from({ length: 52 }, (_, index) => index + 1);
  expect([world.received, agent.received].map((all) => all.map(({ id }) => id))).toEqual([ids, ids]);
  expect(() => handle.setFaults({ delayMs: NaN })).toThrow('out of range');
  expect(() => handle.setFaults({ dropShare: 1.5 })).toThrow(
    expect.objectContaining({
      problem: expect.objectContaining({ advice: expect.stringContaining('0 to 100%') }),
    }),
  );
});

test('a cancel is not delayed, and does not overtake its submission', async () => {
  const { world, agent, handle } = await tappedSession(ANSWERS);
  handle.setFaults({ delayMs: 60_000 });
  const answers = [agent.submit('a1'), agent.call('action.cancel', { action_id: 'a1' })];
  await eventually(() =>
    expect(world.received.slice(2).map(({ method }) => method)).toEqual(['action.submit', 'action.cancel']),
  );
  expect(agent.received).toHaveLength(2);
  handle.setFaults({ delayMs: 0 });
  await Promise.all(answers);
});

test('drops only latest-wins frames that are no resync, inline and on a stream', async () => {
  const { world, agent, handle, ofKind } = await tappedSession();
  const stream = await dialStream(agent.ready);
  handle.setFaults({ dropShare: 1 });
  const headers = [
    [2, KEYFRAME | RESYNC],
    [2, KEYFRAME],
    [1, KEYFRAME],
  ].map(([channel_id, flags], seq) => ({ channel_id, flags, seq, ts_mono_ns: 0 }));
  for (const header of headers) {
    world.notify('obs.frame', { ...header, payload_b64: '' });
    world.streams[0].socket.send(encodeFrame({ ...header, payload: new Uint8Array() }));
  }
  await agent.ping();
  expect(agent.received.filter(({ method }) => method).map(({ params }) => params.seq)).toEqual([0, 2]);
  await eventually(() => expect(stream.raw.map((data) => decodeFrame(data).seq)).toEqual([0, 2]));
  expect(
    ofKind('frame')
      .filter(({ undelivered }) => undelivered)
      .map(({ frame }) => frame.seq),
  ).toEqual([1, 1]);
});

test('cuts a stream and leaves control, then cuts control', async () => {
  const { world, agent, handle, interventions } = await tappedSession();
  const stream = await dialStream(agent.ready);
  handle.cutStreams();
  expect(await stream.closed).toEqual([1006, '']);
  await agent.ping();
  handle.cutControl();
  expect(await agent.closed).toEqual([1006, '']);
  await eventually(() =>
    expect([world.streams[0].closed[0], world.controls[0].closed[0]]).toEqual([1006, 1006]),
  );
  expect(interventions()).toEqual(['cut_stream', 'cut_control']);
});

test('silence loses all but a cancel, until the agent resumes', async () => {
  const { tap, world, agent, handle, messages } = await tappedSession(ANSWERS);
  handle.silence('both');
  void agent.submit('a1');
  void agent.call('action.cancel', { action_id: 'a0' });
  await eventually(() =>
    expect(
      messages()
        .slice(4)
        .map(({ undelivered }) => undelivered),
    ).toEqual([true, undefined, true]),
  );
  expect(world.received.slice(2)).toMatchObject([{ method: 'action.cancel' }]);
  expect(handle.status.silence).toBe('both');

  await (await resumeAgent(tap.url, agent.ready)).ping();
  expect(handle.status.silence).toBeUndefined();
  expect(agent.received).toHaveLength(2);
});

test('a stop cancels open actions, tells the agent as statuses, and refuses more until released', async () => {
  const { world, agent, handle, arrived, messages } = await tappedSession(ANSWERS);
  for (const id of ['done', 'running', 'queued']) await agent.submit(id);
  world.notify('action.status', { action_id: 'done', state: 'completed', status_seq: 4, ts_mono_ns: 77 });
  await agent.ping();
  const heard = agent.received.length;
  await handle.stop();
  expect((await agent.submit('next')).error.code).toBe(3002);

  expect(idsOf(arrived('action.cancel'))).toEqual(['queued', 'running']);
  const told = agent.received.slice(heard, -1);
  expect(told).toMatchObject([
    { method: 'action.status', params: { action_id: 'queued', status_seq: cancelSeq - 1, ts_mono_ns: 77 } },
    { method: 'action.status', params: { action_id: 'running', status_seq: cancelSeq } },
  ]);
  expect(told.every(({ params }) => conforms('action-status', params))).toBe(true);
  expect(messages().find(({ method }) => method === 'action.cancel')).toMatchObject({
    author: 'studio',
    speaksFor: 'agent',
  });

  agent.send({ method: 'action.submit', params: { action_id: 'without-id' } });
  agent.send({ method: 'cmd.frame', params: {} });
  await agent.ping();
  handle.releaseStop();
  await agent.submit('again');
  expect(idsOf(arrived('action.submit'))).toEqual(['done', 'running', 'queued', 'again']);
  expect(arrived('cmd.frame')).toEqual([]);
});

test('a stop catches an action that is admitted only afterwards', async () => {
  let isKnown = false;
  const { world, agent, handle, arrived } = await tappedSession({
    'action.submit': () => undefined,
    'action.cancel'(params) {
      if (isKnown) return ANSWERS['action.cancel'](params);
      throw { code: 3008, message: 'AWP_ACTION_UNKNOWN' };
    },
  });
  void agent.submit('slow');
  await agent.ping();
  await handle.stop();
  isKnown = true;
  world.send({ id: 3, result: { action_id: 'slow', state: 'accepted', status_seq: 1 } });
  await eventually(() => expect(agent.received.at(-1).params?.state).toBe('cancelled'));
  expect(idsOf(arrived('action.cancel'))).toEqual(['slow', 'slow']);
});

test('a stop that cannot reach the world says so, acts on resume, and outlasts a restart of the agent', async () => {
  const { tap, agent, handle, arrived } = await tappedSession(ANSWERS);
  await agent.submit('a1');
  handle.cutControl();
  expect((await problemOf(handle.stop())).kind).toBe('unreachable');
  await (await resumeAgent(tap.url, agent.ready)).ping();
  expect(idsOf(arrived('action.cancel'))).toEqual(['a1']);

  handle.cutControl();
  expect((await (await openAgent(tap.url)).submit('a2')).error.code).toBe(3002);
});

test('a stop keeps command frames off the stream', async () => {
  const { world, agent, handle, ofKind } = await tappedSession();
  const stream = await dialStream(agent.ready);
  const send = (seq) =>
    stream.socket.send(
      encodeFrame({ channel_id: 3, seq, ts_mono_ns: 0, flags: 1, payload: new Uint8Array() }),
    );
  const first = once(world.streams[0].socket, 'message');
  await handle.stop();
  send(1);
  await eventually(() => expect(ofKind('frame')).toMatchObject([{ undelivered: true }]));
  handle.releaseStop();
  send(2);
  expect(decodeFrame((await first)[0]).seq).toBe(2);
});

test('mints a transfer token that neither the agent nor the record sees', async () => {
  const { agent, handle, entries, interventions } = await tappedSession(ANSWERS);
  expect((await problemOf(handle.requestTransfer('arm_02'))).title).toContain('does not hold');
  expect(await handle.requestTransfer('arm_01')).toEqual({ token: TRANSFER_TOKEN, expiresInMs: 30_000 });
  await agent.ping();
  expect(agent.received.map(({ id }) => id)).toEqual([1, 2, 3]);
  expect(JSON.stringify(entries)).toContain('transfer_token');
  expect(JSON.stringify(entries)).not.toContain(TRANSFER_TOKEN);
  expect(interventions()).toEqual(['transfer']);
});

test('takes over from an agent that has stopped reading', async () => {
  const { world, agent, handle } = await tappedSession(ANSWERS);
  agent.socket.pause();
  for (let sent = 0; sent < 32; sent++) world.notify('x-test.bulk', { text: 'x'.repeat(2 ** 20) });
  expect((await handle.requestTransfer()).token).toBe(TRANSFER_TOKEN);
});

test('a transfer fails with the world’s refusal, or with its connection', async () => {
  let calls = 0;
  const { handle } = await tappedSession({
    'session.transfer'() {
      if (++calls === 1) throw { code: -32601, message: 'Method not found' };
    },
  });
  expect((await problemOf(handle.requestTransfer())).code).toContain('-32601');
  const unanswered = problemOf(handle.requestTransfer());
  handle.cutControl();
  expect((await unanswered).kind).toBe('unreachable');
});
