import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { decode, encode } from 'cborg/extended';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { connectRpc } from '#shared/api/rpc.ts';
import { readWhole } from '../support/files.ts';
import { eventually } from '../support/links.ts';
import { runStudio, scratchFolder, startStudio } from '../support/processes.ts';
import { SESSION_TOKEN, smallManifest, startSmallWorld } from '../support/small-world.ts';

const OPEN_AS_AGENT = { mode: 'streaming', embodiments: ['arm_01'], subscribe: [] };

async function serveForTest(args = [], env = {}) {
  const server = await startStudio(['serve', '--port', '0', ...args], env);
  onTestFinished(() => server.stop());
  return server;
}

/** A window without a page. It answers for its lease unless told to freeze. */
async function attach({ url }) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}engine`);
  await once(socket, 'open');
  const window = { isFrozen: false, heard: [], socket };
  const handlers = {
    onState: () => undefined,
    onActivity: () => undefined,
    renewLease: () => window.isFrozen && new Promise(() => undefined),
  };
  const listen = (receive) =>
    socket.on('message', (data) => (window.heard.push(data), receive(decode(data))));
  return Object.assign(window, {
    engine: connectRpc(handlers, { post: (message) => socket.send(encode(message)), listen }),
  });
}

async function openAgent({ engine }, request) {
  const id = await engine.connect(request);
  await eventually(async () => expect((await engine.state()).sources.at(-1).status.phase).toBe('negotiated'));
  await engine.open(id, OPEN_AS_AGENT);
  return id;
}

const cancels = (world) => world.received.filter(({ method }) => method === 'action.cancel');

describe('the listener', () => {
  let server;
  beforeAll(async () => (server = await startStudio(['serve', '--port', '0'])));
  afterAll(() => server.stop());

  const statusOf = async (url, headers = {}) =>
    (await once(get(url, { headers, agent: false }), 'response'))[0].resume().statusCode;
  const upgrade = (url, headers = {}) =>
    new Promise((resolve) => {
      const socket = new WebSocket(new URL('engine', url.replace('http', 'ws')), { headers });
      socket
        .on('open', () => (socket.close(), resolve(101)))
        .on('unexpected-response', (_, { statusCode }) => resolve(statusCode));
    });

  it('prints its address first, on loopback', () => {
    expect(server.output.stdout).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\w-]{32}\/\n$/);
  });

  it('admits its own page, also through a tunnel on another port', async () => {
    const tunnelled = { Host: 'localhost:9000', Origin: 'http://localhost:9000' };
    expect([
      await statusOf(server.url),
      await upgrade(server.url),
      await upgrade(server.url, tunnelled),
    ]).toEqual([200, 101, 101]);
  });

  it.each([
    ['no token', (url) => new URL('/', url).href, {}],
    ['a wrong token', (url) => new URL(`/${'a'.repeat(32)}/`, url).href, {}],
    ['a foreign Origin', (url) => url, { Origin: 'https://example.com' }],
    ['the Origin of another local port', (url) => url, { Origin: 'http://127.0.0.1:1' }],
    ['a null Origin', (url) => url, { Origin: 'null' }],
    ['a foreign Host', (url) => url, { Host: 'example.com', Origin: 'http://example.com' }],
    ['a Host that only begins like ours', (url) => url, { Host: 'localhost.example.com' }],
  ])('refuses %s', async (_, address, headers) => {
    expect([
      await statusOf(address(server.url), headers),
      await upgrade(address(server.url), headers),
    ]).toEqual([403, 403]);
  });

  it('serves nothing from outside the page’s folder', async () => {
    expect(await statusOf(`${server.url}..%2Fnode%2Fcli.js`)).toBe(404);
  });

  it('says so when its port is taken', async () => {
    const { code, stderr } = await runStudio(['serve', '--port', new URL(server.url).port]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('Cannot listen on port')]);
  });
});

it('observes a URL at once, and on SIGTERM closes the session and finishes its recording', async () => {
  const world = await startSmallWorld();
  const home = scratchFolder();
  const server = await serveForTest([world.url], {
    AWP_STUDIO_HOME: home,
    AWP_TOKEN: 'from-the-environment',
  });
  const { engine } = await attach(server);
  await eventually(async () => expect((await engine.state()).sources[0].status.phase).toBe('open'));
  expect(world.controls[0].request.headers.authorization).toBe('Bearer from-the-environment');
  expect(world.received.find(({ method }) => method === 'session.open').params.embodiment).toBeUndefined();

  expect((await server.stop()).code).toBe(0);
  expect(world.received.map(({ method }) => method)).toContain('session.close');
  const [recording] = readdirSync(join(home, 'recordings'));
  const { info } = await readWhole(join(home, 'recordings', recording));
  expect(info).toMatchObject({ complete: true, sessions: [{ state: 'closed' }] });
});

it('tells a window no credential', async () => {
  const world = await startSmallWorld({
    'action.submit': () => {
      throw {
        code: 4001,
        message: 'AWP_FORBIDDEN',
        data: { retryable: false, detail: `not with ${SESSION_TOKEN} or the-bearer-token` },
      };
    },
  });
  const window = await attach(await serveForTest());
  const id = await openAgent(window, { address: { url: world.url }, token: 'the-bearer-token' });
  await expect(window.engine.submit(id, { type: 'wave', params: {} })).rejects.toMatchObject({
    problem: { kind: 'refused' },
  });
  const { rows } = await window.engine.query(
    id,
    'wire',
    { show: 'control', search: '', expanded: [], start: 0, count: 100 },
    'live',
  );
  for (const { timeNs } of rows) await window.engine.query(id, 'record', { timeNs }, 'live');

  const heard = Buffer.concat(window.heard).toString();
  expect(heard).toContain('[redacted:sha256:');
  expect(heard).not.toMatch(new RegExp(`${SESSION_TOKEN}|the-bearer-token`));
});

it('never sends a redacted value back to the world', async () => {
  const manifest = smallManifest();
  manifest.safety_policy.audit = { redact_paths: ['/params/pin'] };
  const world = await startSmallWorld({ initialize: () => manifest });
  const window = await attach(await serveForTest());
  const id = await openAgent(window, { address: { url: world.url } });
  await window.engine.submit(id, { type: 'wave', params: { pin: '4711' } });

  const { actions } = await window.engine.query(id, 'actions', { limit: 1 }, 'live');
  await expect(window.engine.submit(id, { type: 'wave', params: actions[0].submit.params })).rejects.toThrow(
    'redacted',
  );
  expect(
    world.received.filter(({ method }) => method === 'action.submit').map(({ params }) => params.params),
  ).toEqual([{ pin: '4711' }]);
});

it.each([
  ['freezes', (window) => (window.isFrozen = true)],
  ['is closed', (window) => window.socket.close()],
])('cancels the actions of a window that %s, though another stays alive', async (_, lose) => {
  const world = await startSmallWorld();
  const server = await serveForTest();
  const [commander] = [await attach(server), await attach(server)];
  const actionId = await commander.engine.submit(
    await openAgent(commander, { address: { url: world.url } }),
    { type: 'wave', params: {} },
  );
  lose(commander);
  await eventually(() => expect(cancels(world)).toMatchObject([{ params: { action_id: actionId } }]));
});
