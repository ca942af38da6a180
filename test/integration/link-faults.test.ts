import { expect, test } from 'vitest';
import { encodeFrame, KEYFRAME, RESYNC } from '#shared/awp/frames.ts';
import { eventually, openLink, problemOf, watchedLink } from '../support/links.ts';
import { SESSION_TOKEN, smallReady, startSmallWorld } from '../support/small-world.ts';

const WAVE = { type: 'wave', params: {} };
const header = (seq) => ({ channel_id: 1, seq, ts_mono_ns: seq, flags: KEYFRAME });
const binaryFrame = (seq) => encodeFrame({ ...header(seq), payload: new Uint8Array(2) });
const inlineFrame = (seq) => ({ ...header(seq), payload_b64: 'e30=' });

async function openIn(methods) {
  const world = await startSmallWorld(methods);
  const watched = await openLink(world.url, { subscribe: [{ channel: 'joints' }] });
  const notices = () => watched.events('notice').map(({ problem }) => problem);
  const failure = async () => {
    await eventually(() => expect(watched.link.status.phase).toBe('failed'));
    return watched.link.status.problem;
  };
  return { ...watched, world, notices, failure };
}

const offeringStream = (urlFor = (world) => `${world.url}/stream`) => ({
  'session.open': (_, world) =>
    smallReady({ stream_endpoints: [{ binding: 'ws', url: urlFor(world) }, { binding: 'inline' }] }),
});

const streamNumber = (world, number) =>
  eventually(() => (expect(world.streams.length).toBe(number), world.streams.at(-1)));

test('records unreadable messages, notes each, and carries on', async () => {
  const { world, link, entries, notices } = await openIn();
  const texts = ['{"jsonrpc"', '[]', `${'['.repeat(10_000)}${']'.repeat(10_000)}`];
  for (const text of texts) world.controls[0].socket.send(text);
  world.send({ id: 999, result: {} });
  await link.submit(WAVE);

  expect(entries.map(({ text }) => text)).toEqual(expect.arrayContaining(texts));
  expect(notices().map(({ title, detail }) => detail ?? title)).toEqual([
    'It is not JSON.',
    expect.stringContaining('batch'),
    expect.stringContaining('levels deep'),
    expect.stringContaining('no request was waiting'),
  ]);
});

test('a status that fails its schema is noted, and still ends its action', async () => {
  const { world, link, notices } = await openIn();
  const action_id = await link.submit(WAVE);
  world.notify('action.status', { action_id, state: 'failed', status_seq: 2, ts_mono_ns: 0 });
  expect(await link.ended(action_id)).toEqual({ state: 'failed' });
  expect(notices()[0].violations).toEqual([{ path: '/reason', message: 'is required' }]);
});

test('an action whose admission cannot be read can still be cancelled', async () => {
  const { link, sent } = await openIn({
    'action.submit': () => ({ ok: true }),
    'action.cancel': ({ action_id }) => ({ action_id, state: 'cancelled', status_seq: 2 }),
  });
  expect((await problemOf(link.submit(WAVE))).kind).toBe('protocol-error');
  await link.cancelAll();
  expect(sent('action.cancel')[0].params.action_id).toBe(sent('action.submit')[0].params.action_id);
});

test('a session whose opening cannot be read is closed again', async () => {
  const world = await startSmallWorld({ 'session.open': () => smallReady({ granted: undefined }) });
  const { link } = watchedLink(world.url);
  await link.connect();
  const problem = await problemOf(link.open({ mode: 'streaming', embodiments: ['arm_01'], subscribe: [] }));
  expect(problem.violations).toEqual([{ path: '/granted', message: 'is required' }]);
  expect(link.status.phase).toBe('failed');
  expect(world.received.at(-1).method).toBe('session.close');
});

test('declines an integer that would end the session, and what was not granted', async () => {
  const { link, sent } = await openIn();
  for (const intent of [{ params: { times: 2 ** 53 } }, { type: 'jump' }, { preempt: 'queue' }]) {
    expect((await problemOf(link.submit({ ...WAVE, ...intent }))).kind).toBe('invalid-input');
  }
  expect(sent('action.submit')).toEqual([]);
});

test('a malformed inline frame stays a message, and is not a frame', async () => {
  const { world, frames, entries, notices } = await openIn();
  world.notify('obs.frame', { ...inlineFrame(1), flags: RESYNC });
  world.notify('obs.frame', inlineFrame(2));
  await eventually(() => expect(frames().map(({ frame }) => frame.seq)).toEqual([2]));
  expect(entries.filter(({ text }) => text?.includes('obs.frame'))).toHaveLength(1);
  expect(notices()).toMatchObject([{ title: 'A malformed frame was dropped' }]);
});

test('a frame that the stream has overtaken is not recorded', async () => {
  const { world, frames } = await openIn(offeringStream());
  (await streamNumber(world, 1)).socket.send(binaryFrame(5));
  await eventually(() => expect(frames()).toHaveLength(1));
  for (const seq of [4, 5, 6]) world.notify('obs.frame', inlineFrame(seq));
  await eventually(() => expect(frames().at(-1).frame.seq).toBe(6));
  expect(frames().map(({ binding }) => binding)).toEqual(['stream', 'inline']);
});

test.for([
  ['a malformed frame', binaryFrame(1).subarray(1)],
  ['text', 'hello'],
])('a stream that sends %s is closed and dialled again', async ([, data]) => {
  const { world, frames, notices } = await openIn(offeringStream());
  const first = await streamNumber(world, 1);
  expect(first.request.headers.authorization).toBe(`Bearer ${SESSION_TOKEN}`);
  first.socket.send(data);
  (await streamNumber(world, 2)).socket.send(binaryFrame(2));
  await eventually(() => expect(frames()).toHaveLength(1));
  expect(first.closed).toEqual([1002, 'AWP_MALFORMED']);
  expect(notices()).toHaveLength(1);
});

test('a stream address that holds the session token is declined, and not repeated', async () => {
  const { connections, notices } = await openIn(
    offeringStream(({ url }) => `${url}/stream/${SESSION_TOKEN}`),
  );
  expect(connections('stream')).toEqual([]);
  expect(notices()).toMatchObject([{ title: 'A stream endpoint was declined' }]);
  expect(JSON.stringify(notices())).not.toContain(SESSION_TOKEN);
});

test('through a tunnel, whatever listens here on the world’s stream port is not dialled', async () => {
  const stranger = await startSmallWorld();
  const { connections, notices } = await openIn(offeringStream(() => `${stranger.url}/stream`));
  expect(connections('stream')).toEqual([]);
  expect(notices()).toMatchObject([{ title: 'A stream endpoint was declined' }]);
});

test('a stream that never opens is given up, with a notice', async () => {
  const { link, notices } = await openIn(offeringStream(({ url }) => `${url.replace('ws:', 'wss:')}/stream`));
  await eventually(() => expect(notices()).toMatchObject([{ title: 'The stream cannot be opened' }]));
  expect(link.status.phase).toBe('open');
});

test.for([
  ['a request', ({ send }) => send({ id: 'w1', method: 'ping', params: { origin_ns: 2 ** 53 } }), [2006]],
  ['a stream frame', ({ streams }) => streams[0].socket.send(binaryFrame(2 ** 53)), []],
])('an integer above 2^53 − 1 in %s ends the session for good', async ([, commit, errorCodes]) => {
  const { world, failure, events } = await openIn(offeringStream());
  await streamNumber(world, 1);
  commit(world);
  expect((await failure()).code).toBe('AWP_INTEGER_RANGE (2006)');
  await eventually(() =>
    expect(world.controls.map(({ closed }) => closed)).toEqual([[1002, 'AWP_INTEGER_RANGE']]),
  );
  expect(world.received.flatMap(({ error }) => error?.code ?? [])).toEqual(errorCodes);
  expect(world.received.at(-1).method).toBe('session.close');
  expect(events('session_lost')).toHaveLength(1);
});

test('a session that the world closes is failed, and needs no entry from the studio', async () => {
  const { world, failure, events } = await openIn();
  world.notify('session.state', { state: 'closed', reason: 'world_shutdown', status_seq: 1, ts_mono_ns: 0 });
  expect(await failure()).toMatchObject({ kind: 'session-lost', detail: 'The world shut down.' });
  expect(events('session_lost')).toEqual([]);
});

test('a world that announces its shutdown and hangs up is not redialled', async () => {
  const { world, failure, events } = await openIn();
  world.notify('world.event', { event: 'world_shutdown', status_seq: 1, ts_mono_ns: 0 });
  world.controls[0].socket.close(1001);
  expect((await failure()).detail).toBe('The world shut down.');
  expect(events('session_lost')).toHaveLength(1);
  expect(world.controls).toHaveLength(1);
});

test('closing ends although the world has stopped reading', async () => {
  const { world, link, events } = await openIn();
  const ending = problemOf(link.ended(await link.submit(WAVE)));
  world.controls[0].socket.pause();
  await link.close();
  expect(link.status.phase).toBe('closed');
  expect((await ending).title).toBe('The world did not confirm the close');
  expect(events('session_lost')).toHaveLength(1);
});
