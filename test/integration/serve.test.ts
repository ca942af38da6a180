import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { readWhole } from '../support/files.ts';
import { AGENT_MANIFEST } from '../support/agent-manifest.ts';
import { eventually } from '../support/links.ts';
import { runStudio, scratchFolder, startStudio } from '../support/processes.ts';
import { attach, serveForTest } from '../support/served-studio.ts';
import { SESSION_TOKEN, smallManifest, startSmallWorld } from '../support/small-world.ts';
import { connectPeer } from '../support/wire-peer.ts';

const OPEN_AS_AGENT = { mode: 'streaming', embodiments: ['arm_01'], subscribe: [] };

async function openAgent({ engine }, request) {
  const id = await engine.connect(request);
  await eventually(async () =>
    expect((await engine.state()).sources.at(-1).control.status.phase).toBe('negotiated'),
  );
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

it.for(['SIGTERM', 'SIGHUP'])(
  'observes a URL at once, and on %s closes its session and recording',
  async (signal) => {
    const world = await startSmallWorld();
    const home = scratchFolder();
    const server = await serveForTest([world.url], {
      AWP_STUDIO_HOME: home,
      AWP_TOKEN: 'from-the-environment',
    });
    const { engine } = await attach(server);
    await eventually(async () => expect((await engine.state()).sources[0].control.status.phase).toBe('open'));
    expect(world.controls[0].request.headers.authorization).toBe('Bearer from-the-environment');
    expect(world.received.find(({ method }) => method === 'session.open').params.embodiment).toBeUndefined();

    expect((await server.stop(signal)).code).toBe(0);
    expect(world.received.map(({ method }) => method)).toContain('session.close');
    const [recording] = readdirSync(join(home, 'recordings'));
    const { info } = await readWhole(join(home, 'recordings', recording));
    expect(info).toMatchObject({ complete: true, sessions: [{ state: 'closed' }] });
  },
);

it('tells even a slow window of a closed source before it refuses a query on it', async () => {
  const window = await attach(await serveForTest([(await startSmallWorld()).url]));
  const { engine, states } = window;
  const [{ id }] = (await engine.state()).sources;
  window.isSlow = true;
  await engine.setTheme('dark');
  void engine.remove(id);
  const known = await engine.query(id, 'moment', {}, 'live').catch(() => states.at(-1));
  expect(known.sources).toEqual([]);
});

it('says that it cannot record, and lets the session go on', async () => {
  const [world, home] = [await startSmallWorld(), scratchFolder()];
  writeFileSync(join(home, 'recordings'), '');
  const window = await attach(await serveForTest([], { AWP_STUDIO_HOME: home }));
  const id = await openAgent(window, { address: { url: world.url } });
  await window.engine.submit(id, { type: 'wave', params: {} });
  expect(await window.engine.query(id, 'moment', {}, 'live')).toMatchObject({
    openActions: 1,
    storeProblem: { title: 'Recording to disk has stopped' },
  });
});

it('goes on duty with the approver’s own token, and observes no replayable world unasked', async () => {
  const replayable = () => ({
    ...smallManifest(),
    capabilities: { seed: true, snapshot: true, replay: true },
  });
  const [named, other] = [await startSmallWorld(), await startSmallWorld({ initialize: replayable })];
  const window = await attach(
    await serveForTest([named.url, '--approver-token', 'first-approver'], { AWP_TOKEN: 'the-observer' }),
  );
  await window.engine.startApprover({ address: { url: other.url }, approverToken: 'second-approver' });
  await eventually(async () =>
    expect(await window.engine.state()).toMatchObject({
      approvals: { worlds: [{ phase: 'online' }, { phase: 'online' }] },
      sources: [
        { control: { status: { phase: 'open' } } },
        { control: { status: { phase: 'negotiated' }, opensAtOnce: false } },
      ],
    }),
  );
  const bearers = ({ controls }) => controls.map(({ request }) => request.headers.authorization).sort();
  expect([bearers(named), bearers(other)]).toEqual([
    ['Bearer first-approver', 'Bearer the-observer'],
    ['Bearer second-approver', undefined],
  ]);
  expect(other.received.map(({ method }) => method)).not.toContain('session.open');
  expect(Buffer.concat(window.heard).toString()).not.toMatch(/first-approver|second-approver/);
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

  const { actions } = await window.engine.query(id, 'actions', { limit: 1, withParams: true }, 'live');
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

describe('with --tap', () => {
  async function tapForTest() {
    const world = await startStudio(['world', '--port', '0', '--token', 'the-agents-own-token']);
    onTestFinished(() => world.stop());
    const server = await serveForTest(['--tap', world.url, '--tap-port', '0']);
    const [pageUrl, tapUrl] = server.output.stdout.split('\n');
    expect(pageUrl).toBe(server.url);
    return { server, tapUrl, dial: () => connectPeer(tapUrl, 'the-agents-own-token') };
  }

  it('keeps an agent and its interventions while windows come and go, and names it at the end', async () => {
    const { server, dial } = await tapForTest();
    const agent = await dial();
    await agent.call('session.open', { mode: 'streaming', embodiment: 'robot_01', subscribe: [] });
    const first = await attach(server);
    const [{ id, name }] = (await first.engine.state()).sources;
    await first.engine.intervene(id, { kind: 'breakpoints', breakpoints: [{ method: 'action.submit' }] });
    first.socket.terminate();

    const answer = agent.call('action.submit', { action_id: 'held', type: 'stop', params: {} });
    const { engine, heard } = await attach(server);
    const held = async () => (await engine.state()).sources[0].tap.agent.held;
    await eventually(async () => expect(await held()).toHaveLength(1));
    await engine.intervene(id, { kind: 'clear' });
    await engine.intervene(id, { kind: 'release', handle: (await held())[0].handle });
    expect(await answer).toHaveProperty('result.action_id', 'held');
    await eventually(async () =>
      expect((await engine.query(id, 'events', { limit: 1 }, 'live'))[0].detail.action).toBe('all_clear'),
    );
    expect(Buffer.concat(heard).includes('the-agents-own-token')).toBe(false);
    expect((await server.stop()).stderr).toContain(`Cutting off ${name} (robot_01).`);
  });

  it('gives an agent that is slow to name itself one source, with its manifest and its session', async () => {
    const { server, tapUrl } = await tapForTest();
    const { engine } = await attach(server);
    const socket = new WebSocket(tapUrl, 'awp', {
      headers: { Authorization: 'Bearer the-agents-own-token' },
    });
    await eventually(async () => expect((await engine.state()).sources).toHaveLength(1));
    const opening = { mode: 'streaming', embodiment: 'robot_01', subscribe: [] };
    for (const [method, params] of [
      ['initialize', AGENT_MANIFEST],
      ['session.open', opening],
    ]) {
      socket.send(JSON.stringify({ jsonrpc: '2.0', id: method, method, params }));
      await once(socket, 'message');
    }
    const { sources } = await engine.state();
    expect(sources.map(({ name }) => name)).toEqual(['test']);
    expect(await engine.query(sources[0].id, 'moment', {}, 'live')).toMatchObject({
      manifestNs: expect.any(Number),
      session: { embodiments: ['robot_01'] },
    });
  });

  it('keeps only the last few of the agents that have left, on one timeline', async () => {
    const { server, tapUrl } = await tapForTest();
    const { engine } = await attach(server);
    const sources = async () => (await engine.state()).sources;
    for (const name of 'abcdefga') {
      const socket = new WebSocket(tapUrl, 'awp', {
        headers: { Authorization: 'Bearer the-agents-own-token' },
      });
      await once(socket, 'open');
      const params = { ...AGENT_MANIFEST, agent: { ...AGENT_MANIFEST.agent, name } };
      socket.send(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params }));
      await once(socket, 'message');
      socket.close();
      await eventually(async () =>
        expect((await sources()).at(-1)).toMatchObject({ name, tap: { agent: { isConnected: false } } }),
      );
    }
    expect((await sources()).map(({ name }) => name).join('')).toBe('defga');
    expect(new Set((await sources()).map(({ timeline }) => timeline)).size).toBe(1);
  });
});
