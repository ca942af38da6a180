import { setTimeout as pause } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { makeCertificates } from '../support/certificates.ts';
import {
  auditLines,
  eventually,
  moveTo,
  openLink,
  problemOf,
  simForTest,
  watchedLink,
} from '../support/links.ts';

const PROPRIO = [{ channel: 'proprio' }];
const textTask = (text) => ({ content: [{ type: 'text', text }] });

test('an observer gets frames and reports on them, cannot act, and needs no lease', async () => {
  const sim = await simForTest();
  const { link, entries, frames, sent, events, freeze, statuses } = await openLink(sim.url, {
    embodiments: [],
    subscribe: PROPRIO,
  });
  freeze();
  expect(await problemOf(link.submit({ type: 'stop', params: {} }))).toMatchObject({ kind: 'invalid-input' });
  await eventually(() => expect(sent('obs.report')).not.toEqual([]));
  expect(sent('obs.report')[0].params.channels[1].frames).toBeGreaterThan(10);
  await link.close();

  expect(JSON.parse(Buffer.from(frames()[0].frame.payload)).p_m).toEqual([0, 0, 0.4]);
  expect(statuses.map(({ phase }) => phase)).toEqual(['negotiated', 'opening', 'open', 'closing', 'closed']);
  expect([entries[0].event, entries[1].event, entries.at(-1).event]).toEqual([
    'dialling',
    'opened',
    'closed',
  ]);
  expect([...events('lease_lapsed'), ...events('notice'), ...events('session_lost')]).toEqual([]);
});

test('an agent moves the arm, and is told why a move outside the envelope is refused', async () => {
  const sim = await simForTest();
  const { link, frames, sent } = await openLink(sim.url, { subscribe: PROPRIO });
  const id = await link.submit({ ...moveTo([0.1, 0, 0.4]), valid_for_ms: 5000 });
  expect(await link.ended(id)).toEqual({ state: 'completed' });
  await eventually(() =>
    expect(JSON.parse(Buffer.from(frames().at(-1).frame.payload)).p_m[0]).toBeCloseTo(0.1),
  );

  const refusal = await problemOf(link.submit(moveTo([2, 0, 0.4])));
  expect(refusal).toMatchObject({ kind: 'refused', code: 'AWP_ENVELOPE_EXCEEDED (4002)' });
  const repeat = await problemOf(link.submit({ ...moveTo([2, 0, 0.4]), embodiment_id: 'arm_01' }));
  expect(repeat).toMatchObject({ kind: 'invalid-input', code: refusal.code });
  expect(repeat.detail).toContain(refusal.detail);

  const misshapen = await problemOf(link.submit(moveTo([0, 0])));
  expect(misshapen.violations).toEqual([{ path: '/pose/p_m', message: 'must NOT have fewer than 3 items' }]);
  expect(sent('action.submit')).toHaveLength(2);
});

test('a held embodiment leaves the link free to choose again', async () => {
  const sim = await simForTest();
  await openLink(sim.url, { admin: ['reset'] });
  const { link } = watchedLink(sim.url);
  await link.connect();
  const choices = { mode: 'streaming', embodiments: ['arm_01'], subscribe: PROPRIO, admin: ['reset'] };
  const problem = await problemOf(link.open(choices));
  expect(problem.code).toBe('AWP_EMBODIMENT_UNAVAILABLE (2001)');
  expect(link.status).toMatchObject({ phase: 'negotiated', problem });

  await link.open({ ...choices, embodiments: [] });
  expect(link.status).toMatchObject({ phase: 'open', problem: undefined });
  expect(link.status.shortfalls).toEqual([expect.stringContaining('reset grant was not given')]);
});

test('closing while the open is on its way releases the embodiment', async () => {
  const sim = await simForTest();
  const { link } = watchedLink(sim.url);
  await link.connect();
  const opening = problemOf(link.open({ mode: 'streaming', embodiments: ['arm_01'], subscribe: [] }));
  await link.close();
  expect((await opening).title).toBe('The link was closed');
  expect((await openLink(sim.url)).link.status.phase).toBe('open');
});

test('a multi-bind session sends each action to the embodiment that offers it', async () => {
  const sim = await simForTest('--features', 'gripper');
  const { link, sent } = await openLink(sim.url, { embodiments: ['arm_01', 'gripper_01'] });
  const grip = { type: 'gripper_move', params: { width_m: 0.06 } };
  const ids = [await link.submit(moveTo([0.05, 0, 0.4])), await link.submit(grip)];
  for (const id of ids) expect(await link.ended(id)).toEqual({ state: 'completed' });
  expect((await problemOf(link.submit({ ...grip, embodiment_id: 'arm_01' }))).kind).toBe('invalid-input');
  expect(sent('action.submit').map(({ params }) => params.embodiment_id)).toEqual(['arm_01', 'gripper_01']);
});

test('frames move to a ws stream, unless the user keeps them inline', async () => {
  const sim = await simForTest('--stream-binding', 'ws', '--token', 'dev');
  const choices = { embodiments: [], subscribe: PROPRIO };
  const inline = await openLink(sim.url, { ...choices, inlineOnly: true }, { token: 'dev' });
  const streamed = await openLink(sim.url, choices, { token: 'dev' });
  await eventually(() => expect(streamed.frames().at(-20)?.binding).toBe('stream'));

  const seqs = streamed.frames().map(({ frame }) => frame.seq);
  expect(seqs).toEqual([...new Set(seqs)].sort((a, b) => a - b));
  expect(new Set(inline.frames().map(({ binding }) => binding))).toEqual(new Set(['inline']));
  await streamed.link.close();
  expect(streamed.connections('stream').map(({ event }) => event)).toEqual(['dialling', 'opened', 'closed']);
});

test('subscriptions and rates change mid-session, and a lower rate than asked is reported', async () => {
  const sim = await simForTest();
  const { link, frames } = await openLink(sim.url, { embodiments: [], subscribe: PROPRIO });
  await link.subscribe([{ channel: 'arm_state', rate_hz: 50 }]);
  expect(link.status.shortfalls).toEqual(['The channel arm_state was granted at 10 Hz, not 50 Hz.']);
  await eventually(() => expect(frames().map(({ frame }) => frame.channel_id)).toContain(2));

  await link.subscribe([{ channel: 'proprio', rate_hz: 5 }]);
  await link.unsubscribe(['arm_state']);
  expect(link.status.shortfalls).toEqual([]);
  const before = frames().length;
  await eventually(() => expect(frames().length).toBeGreaterThanOrEqual(before + 8));
  const later = frames()
    .slice(before + 2, before + 8)
    .map(({ frame }) => frame);
  expect(new Set(later.map(({ channel_id }) => channel_id))).toEqual(new Set([1]));
  expect((later[5].ts_mono_ns - later[0].ts_mono_ns) / 5e6).toBeGreaterThan(100);
});

test('the task reaches the world at the open and when updated', async () => {
  const sim = await simForTest('--features', 'task');
  const { link } = await openLink(sim.url, { task: textTask('first') });
  await link.updateTask(textTask('second'));
  const tasks = auditLines(sim).flatMap(({ body }) => body.params?.task ?? []);
  expect(tasks).toEqual([textTask('first'), textTask('second')]);
});

test('a client that freezes has its actions cancelled, the queued one before it can start', async () => {
  const sim = await simForTest();
  const { link, freeze, events } = await openLink(sim.url);
  const running = await link.submit(moveTo([0.4, 0, 0.4], { max_velocity_mps: 0.05 }));
  await pause(1200);
  const queued = await link.submit({ ...moveTo([0, 0.1, 0.4]), preempt: 'queue' });
  expect(events('lease_lapsed')).toEqual([]);

  freeze();
  for (const id of [running, queued]) {
    expect(await link.ended(id)).toEqual({ state: 'cancelled', reason: 'cancelled_by_agent' });
  }
  expect(events('lease_lapsed')).toHaveLength(1);
  const started = auditLines(sim).filter(({ body }) => body.params?.state === 'executing');
  expect(new Set(started.map(({ body }) => body.params.action_id))).toEqual(new Set([running]));
});

describe('wss://', () => {
  const connectProblem = (url, address) => problemOf(watchedLink(url, address).link.connect());

  test('needs the user’s authority and the right token, and then carries the stream too', async () => {
    const { flags, caFile } = makeCertificates('IP:127.0.0.1');
    const { url } = await simForTest(...flags, '--token', 'dev', '--stream-binding', 'ws');
    expect(await connectProblem(url, { token: 'dev' })).toMatchObject({ kind: 'bad-certificate' });
    expect((await connectProblem(url, { caFile })).title).toBe('The world needs a token');
    expect((await connectProblem(url, { caFile, token: 'wrong' })).title).toBe('The world refused the token');
    expect((await connectProblem(url.replace('wss:', 'ws:'))).advice).toContain('wss://');

    const { frames, connections } = await openLink(url, { subscribe: PROPRIO }, { caFile, token: 'dev' });
    await eventually(() => expect(frames().at(-1)?.binding).toBe('stream'));
    expect(connections('stream')[0].url).toMatch(/^wss:/);
  });

  test('refuses a certificate that was issued for another name', async () => {
    const { flags, caFile } = makeCertificates('DNS:robot.example');
    const { url } = await simForTest(...flags);
    expect(await connectProblem(url, { caFile })).toMatchObject({
      kind: 'bad-certificate',
      advice: 'Connect by a name that the certificate lists.',
    });
  });
});
