import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { encodeFrame, KEYFRAME } from '#shared/awp/frames.ts';
import { eventually, problemOf } from '../support/links.ts';
import { listenForTest, smallReady } from '../support/small-world.ts';
import {
  dialAgent,
  dialStream,
  openAgent,
  resumeAgent,
  startTappableWorld,
  tapForTest,
  tappedSession,
} from '../support/taps.ts';

const BEARER = 'the-agents-own-bearer';
const header = (seq) => ({ channel_id: 1, seq, ts_mono_ns: seq, flags: KEYFRAME });
const binaryFrame = (seq, bytes = 2) =>
  Buffer.from(encodeFrame({ ...header(seq), payload: new Uint8Array(bytes) }));

async function refusalOf(url, options) {
  const [, response] = await once(new WebSocket(url, 'awp', options), 'unexpected-response');
  return {
    status: response.statusCode,
    headers: response.headers,
    body: (await response.toArray()).join(''),
  };
}

test('forwards each form of an agent’s credential, adds none, and records none', async () => {
  const world = await startTappableWorld({
    ping: () => {
      throw { code: 4001, message: `${BEARER} may not` };
    },
  });
  const { tap, byAgent, entries } = await tapForTest(world.url);
  const forms = [
    [tap.url, { headers: { Authorization: `Bearer ${BEARER}` } }],
    [tap.url, { protocols: ['awp', `awp.bearer.${BEARER}`] }],
    [`${tap.url}/?token=${BEARER}`, {}],
  ];
  for (const [url, options] of forms) {
    const agent = await openAgent(url, options);
    expect(agent.socket.protocol).toBe('awp');
    expect((await agent.ping()).error.message).toContain(BEARER);
  }
  await openAgent(tap.url);

  const seen = world.controls.map(({ request: { url, headers } }) => [
    url,
    headers.authorization,
    headers['sec-websocket-protocol'],
  ]);
  expect(seen).toEqual([
    ['/', `Bearer ${BEARER}`, 'awp'],
    ['/', undefined, `awp,awp.bearer.${BEARER}`],
    [`/?token=${BEARER}`, undefined, 'awp'],
    ['/', undefined, 'awp'],
  ]);
  expect(byAgent).toHaveLength(4);
  expect(JSON.stringify(entries).match(/\] may not/g)).toHaveLength(3);
  expect(JSON.stringify(entries)).not.toContain(BEARER);
});

test('records no header, cookie or encoded value that a world quotes, and every name as it was', async () => {
  const quoted = [
    'k3y-in-a-header',
    'crumb+crumb',
    'open sesame',
    'plain-custom',
    encodeURIComponent('a/b+c=d/e'),
  ];
  const world = await startTappableWorld({
    ping: () => {
      throw { code: 4001, message: 'AWP_FORBIDDEN', data: { detail: `not ${quoted.join(', not ')}` } };
    },
  });
  const { tap, entries } = await tapForTest(world.url);
  const headers = {
    'X-Api-Key': quoted[0],
    Cookie: 'theme=dark; session=crumb%2Bcrumb',
    Authorization: `Basic ${Buffer.from('me:open sesame').toString('base64')}`,
    'X-Custom': quoted[3],
    'X-Mode': 'streaming',
  };
  const agent = await openAgent(`${tap.url}/?sig=${quoted[4]}`, { headers });
  expect((await agent.ping()).error.data.detail).toContain(quoted[1]);
  for (const secret of quoted) expect(JSON.stringify(entries)).not.toContain(secret);
  expect(entries.some(({ text }) => text?.includes('"mode":"streaming"'))).toBe(true);
});

test.for([
  ['an Origin', '/', { origin: 'http://127.0.0.1' }, 403],
  ['a foreign Host', '/', { headers: { Host: 'rebound.example' } }, 403],
  ['a stream that the world never named', '/stream/0123456789abcdef', {}, 404],
])('refuses %s without dialling the world', async ([, path, options, status]) => {
  const world = await startTappableWorld();
  const { tap } = await tapForTest(world.url);
  expect((await refusalOf(tap.url + path, options)).status).toBe(status);
  expect(world.controls).toEqual([]);
});

test('sends no credential in clear beyond loopback without consent', async () => {
  // This name of the test's own world does not count as loopback.
  const world = await startTappableWorld();
  const { tap } = await tapForTest(world.url.replace('127.0.0.1', '[::ffff:127.0.0.1]'));
  const { status, body } = await refusalOf(tap.url, { headers: { Authorization: `Bearer ${BEARER}` } });
  expect([status, body]).toEqual([403, expect.stringContaining('unencrypted')]);
  expect(world.controls).toEqual([]);
});

test('passes on the world’s HTTP refusal, and answers 502 once it is gone', async () => {
  const server = createServer((_, response) =>
    response.writeHead(401, { 'WWW-Authenticate': 'Bearer' }).end('who?'),
  );
  const { tap, ofKind } = await tapForTest(`ws://127.0.0.1:${await listenForTest(server)}`);
  expect(await refusalOf(tap.url)).toMatchObject({
    status: 401,
    headers: { 'www-authenticate': 'Bearer' },
    body: 'who?',
  });
  server.removeAllListeners('request').on('request', ({ socket }) => socket.destroy());
  expect((await refusalOf(tap.url)).status).toBe(502);
  expect(ofKind('connection').filter(({ event }) => event === 'failed')).toMatchObject([
    { connection: 1, author: 'world', reason: expect.stringContaining('401'), tapped: true },
    { connection: 2, author: 'studio' },
  ]);
  expect(tap.agents.map(({ status }) => status.isConnected)).toEqual([false]);
});

test('will not start on an address that holds a credential', async () => {
  expect((await problemOf(tapForTest('ws://127.0.0.1:1/?token=x'))).kind).toBe('bad-address');
});

test('changes only the stream address in a session’s opening, and records the world’s own', async () => {
  const { world, agent, tap, messages } = await tappedSession();
  const opening = (url) =>
    `{ "jsonrpc":"2.0", "id":"r", "result": {"session_id":"sess_1", "x-a.b": [1.0, 9007199254740993], "stream_endpoints":[{"binding":"ws", "url" : "${url}"}]}}`;
  agent.send({ id: 'r', method: 'session.resume', params: {} });
  await agent.ping();
  world.controls[0].socket.send(opening(`${world.url}/stream`));
  await agent.ping();

  const { url } = agent.ready.stream_endpoints[0];
  expect(url.startsWith(`${tap.url}/`)).toBe(true);
  expect(String(agent.raw.at(-2))).toBe(opening(url));
  expect(messages().find(({ result }) => result?.session_id).result.stream_endpoints[0].url).toBe(
    `${world.url}/stream`,
  );
});

test('relays an opening whose session token is not text', async () => {
  const session_token = { toString: 0 };
  const { agent } = await tappedSession({ 'session.open': () => smallReady({ session_token }) });
  expect(agent.ready.session_token).toEqual(session_token);
});

test.for([
  ['is on another host', { binding: 'ws', url: 'wss://elsewhere.invalid/stream' }],
  ['is on another loopback port, as through a tunnel', { binding: 'ws', url: 'ws://127.0.0.1:1/stream' }],
  ['it cannot relay', { binding: 'webrtc', url: 'wss://elsewhere.invalid/signal' }],
])('keeps an endpoint that %s from the agent, and says so', async ([, endpoint]) => {
  const ready = smallReady({ stream_endpoints: [endpoint, { binding: 'inline' }] });
  const { agent, handle, ofKind } = await tappedSession({ 'session.open': () => ready });
  expect(agent.ready).toEqual(smallReady());
  expect(handle.status.withheldStreams).toEqual([expect.any(String)]);
  expect(ofKind('studio')).toMatchObject([
    { problem: { title: 'A stream endpoint was kept from the agent' } },
  ]);
});

test('relays and records frames both ways, inline and on a stream', async () => {
  const { world, agent, ofKind } = await tappedSession();
  world.notify('obs.frame', { ...header(1), payload_b64: 'e30=' });
  await agent.ping();
  agent.send({ method: 'cmd.frame', params: { ...header(2), payload_b64: 'e30=' } });
  await agent.ping();
  const stream = await dialStream(agent.ready);
  const [{ socket, request }] = world.streams;
  socket.send(binaryFrame(3));
  await once(stream.socket, 'message');
  stream.socket.send(binaryFrame(4));

  expect(await once(socket, 'message')).toEqual([binaryFrame(4), true]);
  expect(stream.raw).toEqual([binaryFrame(3)]);
  expect(request.headers.authorization).toBe(`Bearer ${agent.ready.session_token}`);
  expect(
    ofKind('frame').map(({ frame, author, binding, connection }) => [frame.seq, author, binding, connection]),
  ).toEqual([
    [1, 'world', 'inline', 1],
    [2, 'agent', 'inline', 1],
    [3, 'world', 'stream', 2],
    [4, 'agent', 'stream', 2],
  ]);
  expect(ofKind('connection').at(-1)).toMatchObject({
    carries: 'stream',
    event: 'opened',
    parent: 1,
    tapped: true,
  });
});

test('passes whatever it cannot read, unchanged and in order', async () => {
  const { world, agent } = await tappedSession();
  const sent = Array.from({ length: 300 }, (_, index) => [Buffer.from(`not JSON ${index}`), index % 3 === 0]);
  const [atWorld, atAgent] = [[], []];
  const { socket } = world.controls[0];
  socket.removeAllListeners('message').on('message', (...message) => atWorld.push(message));
  agent.socket.on('message', (...message) => atAgent.push(message));
  for (const [data, binary] of sent) for (const from of [socket, agent.socket]) from.send(data, { binary });
  await eventually(() => expect([atWorld.length, atAgent.length]).toEqual([300, 300]));
  expect([atWorld, atAgent]).toEqual([sent, sent]);
});

test.for([
  ['a code and reason', (socket) => socket.close(4321, 'because'), [4321, 'because']],
  ['no code', (socket) => socket.close(), [1005, '']],
  ['a broken connection', (socket) => socket.terminate(), [1006, '']],
])('losing either leg closes the other, with %s', async ([, end, expected]) => {
  const { world, agent, tap, ofKind } = await tappedSession();
  end(world.controls[0].socket);
  expect(await agent.closed).toEqual(expected);
  end((await openAgent(tap.url)).socket);
  await eventually(() => expect(world.controls[1].closed).toEqual(expected));
  await eventually(() =>
    expect(ofKind('connection').filter(({ event }) => event === 'closed')).toMatchObject([
      { author: 'world', code: expected[0] },
      { author: 'agent', code: expected[0] },
    ]),
  );
});

test('closing the tap closes both legs, even if the agent has hung', async () => {
  const { world, agent, tap, entries } = await tappedSession();
  agent.socket.pause();
  await tap.close();
  expect(entries.at(-1)).toMatchObject({ event: 'closed', author: 'studio', code: 1001 });
  expect(world.controls[0].closed[0]).toBe(1001);
});

test('neither starts nor answers a ping of either kind', async () => {
  const { world, agent } = await tappedSession({}, { autoPong: false });
  const { socket } = world.controls[0];
  const seen = [];
  for (const event of ['ping', 'pong']) {
    socket.on(event, (data) => seen.push(`world got ${event} ${data}`));
    agent.socket.on(event, (data) => seen.push(`agent got ${event} ${data}`));
  }
  socket.ping('w');
  world.send({ id: 'w1', method: 'ping', params: { origin_ns: 0 } });
  await agent.ping();
  await agent.ping();
  agent.socket.ping('a');
  await agent.ping();

  expect(seen).toEqual(['agent got ping w', 'world got ping a', 'agent got pong a']);
  expect(world.received.map(({ id }) => id)).toEqual([1, 2, 3, 4, 5]);
});

test('a receiver that stops reading holds up the sender, and loses nothing', async () => {
  const { world, agent, ofKind } = await tappedSession();
  const stream = await dialStream(agent.ready);
  const [{ socket }] = world.streams;
  stream.socket.pause();
  for (let seq = 1; seq <= 96; seq++) socket.send(binaryFrame(seq, 2 ** 20));
  socket.close(4000);
  // An unchecked relay would read at least one socket buffer in each of these round trips.
  for (let trip = 0; trip < 500; trip++) await agent.ping();
  expect(ofKind('frame').length).toBeLessThan(48);
  expect(socket.bufferedAmount).toBeGreaterThan(0);

  stream.socket.resume();
  expect(await stream.closed).toEqual([4000, '']);
  expect(stream.raw).toHaveLength(96);
});

test('keeps agents apart, even of one name, and numbers connections over the whole tap', async () => {
  const { tap, agent, byAgent } = await tappedSession();
  const second = await openAgent(tap.url, { open: { embodiment: 'arm_02' } });
  await dialStream(second.ready);
  await dialStream(agent.ready);
  expect(tap.agents.map(({ status }) => status)).toMatchObject([
    { id: 1, name: 'test', isConnected: true, session: { id: 'sess_1', embodiments: ['arm_01'] } },
    { id: 2, name: 'test', isConnected: true, session: { id: 'sess_2', embodiments: ['arm_02'] } },
  ]);
  expect(byAgent.map((own) => [...new Set(own.map(({ connection }) => connection))])).toEqual([
    [1, 4],
    [2, 3],
  ]);
});

test('follows a session across resumes, and an agent into its next session', async () => {
  const { tap, agent, byAgent, statuses, handle } = await tappedSession();
  agent.socket.terminate();
  await eventually(() =>
    expect(statuses.at(-1)).toMatchObject({ isConnected: false, session: { state: 'suspended' } }),
  );
  const halfOpen = await resumeAgent(tap.url, agent.ready);
  const resumed = await resumeAgent(tap.url, agent.ready);
  expect(resumed.reply.result.stream_endpoints).toEqual(agent.ready.stream_endpoints);
  halfOpen.socket.close();
  await eventually(() => expect(byAgent[0].at(-1)).toMatchObject({ connection: 2, event: 'closed' }));
  expect(handle.status).toMatchObject({ isConnected: true, session: { id: 'sess_1', state: 'open' } });

  await resumed.call('session.close');
  expect(handle.status.session.state).toBe('ended');
  await openAgent(tap.url, { open: { embodiment: 'arm_02' } });
  expect(tap.agents).toEqual([handle]);
  expect(handle.status.session).toEqual({ id: 'sess_2', state: 'open', embodiments: ['arm_02'] });
  expect(byAgent[0].filter(({ text }) => text?.includes('"initialize"'))).toHaveLength(4);
});

test('records a connection with no session, and moves its opening if it resumes after all', async () => {
  const { tap, agent, byAgent } = await tappedSession();
  const slow = await dialAgent(tap.url);
  await slow.initialize();
  await eventually(() => expect(byAgent[1]).toHaveLength(4));
  await slow.call('session.resume', { session_token: agent.ready.session_token, last_status_seq: 0 });
  expect(byAgent[0].filter(({ connection }) => connection === 2).slice(0, 4)).toEqual(byAgent[1].slice(0, 4));
  expect(tap.agents.map(({ status }) => status.isConnected)).toEqual([true, false]);
});
