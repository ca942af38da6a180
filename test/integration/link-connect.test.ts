import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { Link } from '#main/awp/link/link.ts';
import { rpcError } from '#shared/awp/errors.ts';
import { eventually, problemOf, watchedLink } from '../support/links.ts';
import { ManualClock } from '../support/manual-clock.ts';
import { scratchFolder } from '../support/processes.ts';
import { listenForTest, smallManifest, startSmallWorld } from '../support/small-world.ts';

const urlOf = async (server) => `ws://127.0.0.1:${await listenForTest(server)}`;
const httpUrl = (status, headers) =>
  urlOf(createServer((_, reply) => reply.writeHead(status, headers).end()));

function webSocketUrl(onMessage, options) {
  const server = createServer();
  new WebSocketServer({ server, ...options }).on('connection', (socket) =>
    socket.on('message', (data) => onMessage(socket, data.toString())),
  );
  return urlOf(server);
}

async function failureAt(url, address) {
  const { link } = watchedLink(url, address);
  const problem = await problemOf(link.connect());
  expect(link.status).toMatchObject({ phase: 'failed', problem });
  return problem;
}

test('names a refused connection, and records the attempt', async () => {
  const server = createTcpServer();
  const url = await urlOf(server);
  await once(server.close(), 'close');
  const { link, entries } = watchedLink(url);
  expect((await problemOf(link.connect())).title).toBe('The connection was refused');
  expect(entries.map(({ event }) => event)).toEqual(['dialling', 'failed']);
});

test.for([
  ['a web page', () => httpUrl(200), 'answered 200 OK'],
  [
    'another protocol',
    () => urlOf(createTcpServer((socket) => socket.write('SSH-2.0\r\n'))),
    'not speak HTTP',
  ],
  [
    'another subprotocol',
    () => webSocketUrl(() => undefined, { handleProtocols: () => false }),
    'subprotocol',
  ],
  ['a chat server', () => webSocketUrl((socket) => socket.send('hello')), 'not JSON'],
  ['an echo server', () => webSocketUrl((socket, text) => socket.send(text)), 'does not know “initialize”'],
])('tells %s from an AWP server', async ([, start, words]) => {
  expect(await failureAt(await start())).toMatchObject({
    kind: 'not-awp',
    detail: expect.stringContaining(words),
  });
});

test('does not follow a redirect with the token', async () => {
  const elsewhere = await startSmallWorld();
  const problem = await failureAt(await httpUrl(307, { Location: elsewhere.url }), { token: 'dev' });
  expect(problem.detail).toContain('Redirects are not followed');
  expect(elsewhere.controls).toEqual([]);
});

test('suggests ws:// for a server without TLS', async () => {
  const { url } = await startSmallWorld();
  expect((await failureAt(url.replace('ws:', 'wss:'))).advice).toContain('use ws://');
});

test('names a CA file that is missing, or holds no certificate', async () => {
  const url = (await startSmallWorld()).url.replace('ws:', 'wss:');
  const caFile = join(scratchFolder(), 'ca.pem');
  expect((await failureAt(url, { caFile })).title).toBe('The CA file cannot be read');
  writeFileSync(caFile, 'not a certificate');
  expect((await failureAt(url, { caFile })).title).toBe('The CA file holds no certificate');
});

test('refuses a credential in the address without dialling or repeating it', async () => {
  const world = await startSmallWorld();
  const { link, entries } = watchedLink(`${world.url}/?access_token=hunter2`);
  expect((await problemOf(link.connect())).kind).toBe('bad-address');
  expect(entries).toEqual([]);
  expect(JSON.stringify(link.status)).not.toContain('hunter2');
});

test('does not repeat a token that the world quotes', async () => {
  const token = 'a-long-secret-token';
  const { url } = await startSmallWorld({
    initialize() {
      throw rpcError('AWP_FORBIDDEN', { detail: `${token} has expired` });
    },
  });
  expect((await failureAt(url, { token })).detail).toBe('[token] has expired');
});

test.for([
  ['the upgrade', () => urlOf(createTcpServer()), 'dialling'],
  ['initialize', () => webSocketUrl(() => undefined), 'opened'],
])('with %s unanswered, times out or closes on request', async ([, start, lastEvent]) => {
  const url = await start();
  const begin = async () => {
    const [clock, entries] = [new ManualClock(), []];
    const link = new Link({ address: { url }, clock, record: (entry) => entries.push(entry) });
    const problem = problemOf(link.connect());
    await eventually(() => expect(entries.map(({ event }) => event)).toContain(lastEvent));
    return { clock, link, problem };
  };
  const patient = await begin();
  await patient.clock.advance(10_000);
  expect((await patient.problem).title).toBe('The world did not answer in time');

  const impatient = await begin();
  await impatient.link.close();
  expect((await impatient.problem).title).toBe('The link was closed');
  expect(impatient.link.status.phase).toBe('closed');
});

test('lists every fault of an invalid manifest, and keeps the manifest in the records', async () => {
  const manifest = smallManifest();
  delete manifest.world.vendor;
  manifest.embodiments[0].channels.push('camera');
  manifest.action_schemas[0].params_schema = { $ref: '#/$defs/missing' };
  const world = await startSmallWorld({ initialize: () => manifest });
  const { link, entries } = watchedLink(world.url);

  const { kind, violations } = await problemOf(link.connect());
  expect(kind).toBe('invalid-manifest');
  expect(violations.map(({ path }) => path)).toEqual([
    '/world/vendor',
    '/embodiments/0/channels/1',
    '/action_schemas/0/params_schema',
  ]);
  expect(JSON.parse(entries.findLast(({ kind }) => kind === 'message').text).result).toEqual(manifest);
  expect((await problemOf(link.open({ mode: 'streaming', embodiments: [], subscribe: [] }))).kind).toBe(kind);
});

test('declares a vendor modality on a second connection', async () => {
  const manifest = smallManifest();
  manifest.observation_channels[0].modality = 'x-acme.sonar';
  const world = await startSmallWorld({ initialize: () => manifest });
  await watchedLink(world.url).link.connect();
  const declared = world.received.map(({ params }) => params.consumes_modalities.includes('x-acme.sonar'));
  expect(declared).toEqual([false, true]);
  expect(world.controls).toHaveLength(2);
});

test('pings while no session is open, and notices when the connection goes', async () => {
  const [world, clock] = [await startSmallWorld(), new ManualClock()];
  const link = new Link({ address: { url: world.url }, clock, record: () => undefined });
  await link.connect();
  await clock.advance(15_000);
  await eventually(() => expect(world.received.filter(({ method }) => method === 'ping')).toHaveLength(3));
  world.controls[0].socket.terminate();
  await eventually(() =>
    expect(link.status).toMatchObject({ phase: 'failed', problem: { kind: 'unreachable' } }),
  );
});

test.for([
  [{ embodiments: ['leg_01'] }, 'The world has no embodiment “leg_01”'],
  [{ subscribe: [{ channel: 'camera' }] }, 'The world has no observation channel “camera”'],
  [{ mode: 'lockstep' }, 'The world has no time model “lockstep”'],
  [{ seed: 1 }, 'The world does not support seeds'],
  [{ subscribe: [{ channel: 'joints', rate_hz: 0 }] }, 'That is not a valid session.open'],
])('declines the choice %j without sending it', async ([choice, title]) => {
  const { link, sent } = watchedLink((await startSmallWorld()).url);
  await link.connect();
  const problem = await problemOf(
    link.open({ mode: 'streaming', embodiments: [], subscribe: [], ...choice }),
  );
  expect(problem.title).toBe(title);
  expect(link.status.phase).toBe('negotiated');
  expect(sent('session.open')).toEqual([]);
});
