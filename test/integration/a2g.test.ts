import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { createServer, request as httpRequest } from 'node:http';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { readWhole } from '../support/files.ts';
import { eventually } from '../support/links.ts';
import { startPond } from '../support/pond.ts';
import { runStudio, scratchFolder, startStudio } from '../support/processes.ts';
import { listenForTest } from '../support/small-world.ts';
import { connectPeer } from '../support/wire-peer.ts';

const DUCK = { fields: { hunger: 'number' }, actions: { rest: 'Float', dive: 'Look for food' } };
const SESSION = { a2g: '0.1', game: 'Lake', manifest: { entity_types: { duck: DUCK } } };
const NATIVE = { source: 'FALLBACK', code: 'unavailable' };

const duck = (id, legal_actions = ['dive', 'rest']) => ({
  id,
  type: 'duck',
  observation: { hunger: 0.5 },
  legal_actions,
});

/** The command, and a game that says what the test tells it to. */
async function startBridge(...flags) {
  const bridge = await startStudio(['a2g', '--port', '0', ...flags]);
  onTestFinished(() => bridge.stop());
  const send = (path, { method = 'POST', headers, body }) =>
    new Promise((resolve, reject) => {
      const options = { method, headers: { 'content-type': 'application/json', ...headers }, agent: false };
      httpRequest(bridge.url + path, options, async (response) => {
        const reply = await text(response);
        resolve({ status: response.statusCode, headers: response.headers, body: reply && JSON.parse(reply) });
      })
        .on('error', reject)
        .end(body);
    });
  const post = (route, body, headers) =>
    send(`/v1/${route}`, { headers, body: JSON.stringify({ client_id: 'lake', ...body }) });
  const ask = async (entities, epoch = 1) =>
    (await post('decide', { epoch, world: {}, entities })).body.decisions;
  const list = (...ids) =>
    post('telemetry', { mode: 'ai', paused: false, entities: ids.map((id) => ({ id, type: 'duck' })) });
  const report = ({ id, decision_id, action }, status, outcome) =>
    post('report', { entity_id: id, decision_id, action, status, outcome });
  return { ...bridge, worldUrl: bridge.output.stdout.split('\n')[1], send, post, ask, list, report };
}

/** Opens the game's session with two ducks, and an AWP session that directs them. */
async function direct(game) {
  await game.post('session', SESSION);
  await game.list('d1', 'd2');
  const agent = await connectPeer(game.worldUrl);
  await agent.call('session.open', { mode: 'streaming', embodiment: 'director' });
  const statusOf = (id) => agent.notices('action.status').findLast(({ action_id }) => action_id === id);
  return {
    ...agent,
    order: (action_id, params = {}) =>
      agent.call('action.submit', { action_id, type: 'duck.dive', params: { entity: 'd1', ...params } }),
    reaches: (id, status) => eventually(() => expect(statusOf(id)).toMatchObject(status)),
  };
}

test('clips or drops what does not fit in telemetry and in an outcome, and keeps the rest', async () => {
  const game = await startBridge();
  const director = await direct(game);
  await director.call('obs.subscribe', { channels: [{ channel: 'fields' }] });
  const d1 = {
    id: 'd1',
    type: 'duck',
    fields: { hunger: 0.25, heading: [1, 0], mood: '🦆'.repeat(97) },
    decision: { label: 'x'.repeat(97), confidence: null },
    colour: 'brown',
  };
  const snapshot = { mode: 'ai', paused: false, fps: 60, entities: [d1, { id: 'no id!', type: 'duck' }] };
  expect(await game.post('telemetry', snapshot)).toMatchObject({ status: 200 });
  await eventually(() => {
    const { payload_b64 } = director.notices('obs.frame').at(-1);
    expect(JSON.parse(Buffer.from(payload_b64, 'base64')).entities.d1).toEqual({
      hunger: 0.25,
      mood: '🦆'.repeat(80),
    });
  });
  expect((await game.post('telemetry', { ...snapshot, mode: 'other' })).body.error).toContain('/mode');

  await director.order('dive');
  const [decision] = await game.ask([duck('d1')]);
  await game.report(decision, 'executed', { seconds: 2, moved: [1, 0] });
  await director.reaches('dive', { state: 'completed' });
});

test('answers all six endpoints, and refuses what A2G 0.1 does not allow', async () => {
  const { send, post, ask, list } = await startBridge();
  const refusal = async (...request) => {
    const { status, body } = await post(...request);
    return `${status} ${body.code}: ${body.error}`;
  };
  expect((await send('/health', { method: 'GET' })).body).toMatchObject({
    service: 'a2g',
    a2g: '0.1',
    key_configured: true,
  });
  expect((await list('d1')).body).toEqual({ ok: true });
  const decide = { epoch: 7, world: {}, entities: [duck('d1')] };
  expect(await refusal('decide', decide)).toMatch(/^409 unknown_session/);

  const sorted =
    '{"entity_types":{"duck":{"actions":{"dive":"Look for food","rest":"Float"},"fields":{"hunger":"number"}}}}';
  const manifest = { ...SESSION.manifest, profiles: { shy: { text: 'Keeps away' } } };
  expect((await post('session', { ...SESSION, manifest })).body).toEqual({
    a2g: '0.1',
    ok: true,
    manifest_hash: `sha256:${hash('sha256', sorted)}`,
  });
  expect((await post('decide', decide)).body).toMatchObject({
    a2g: '0.1',
    epoch: 7,
    decisions: [{ id: 'd1', ...NATIVE }],
  });

  const bold = { bold: { text: 'Comes close' } };
  expect(await refusal('context', { profiles: bold, scopes: { bay: { text: '', parent: 'bay' } } })).toMatch(
    /^400.*own ancestor/,
  );
  expect(await refusal('decide', { ...decide, entities: [{ ...duck('d1'), profile: 'bold' }] })).toMatch(
    /^400.*bold is not declared/,
  );
  expect((await post('context', { profiles: { ...bold, shy: null } })).body).toEqual({
    ok: true,
    scopes: 0,
    profiles: 1,
  });
  expect(await ask([{ ...duck('d1'), profile: 'bold' }])).toHaveLength(1);
  expect(
    (await post('report', { entity_id: 'd1', decision_id: 'foreign', action: 'dive', status: 'executed' }))
      .body,
  ).toEqual({ ok: true });

  expect(await refusal('decide', { ...decide, mood: 'sunny' })).toMatch(/^400 invalid.*mood/);
  expect(await refusal('decide', { ...decide, entities: [duck('d1', ['fly'])] })).toMatch(
    /^400.*fly is not an action/,
  );
  expect(await refusal('session', { ...SESSION, a2g: '0.2' })).toMatch(/^400.*a2g/);
  const large = { padding: ' '.repeat(257 * 1024) };
  expect(await refusal('session', large)).toMatch(/^400.*256 KiB/);
  expect(await refusal('session', large, { 'transfer-encoding': 'chunked' })).toMatch(/^400.*256 KiB/);
  expect((await send('/v1/session', { body: '{' })).body.error).toContain('not JSON');
});

test('keeps to the local profile’s rules on hosts, origins and content types', async () => {
  const origin = 'http://localhost:5173';
  const { send, post } = await startBridge('--allow-origin', origin);
  const foreign = [
    { host: 'game.example' },
    { origin: 'http://localhost:5174' },
    { origin: 'null' },
    { 'content-type': 'text/plain' },
  ];
  for (const headers of foreign)
    expect(await post('session', SESSION, headers)).toMatchObject({
      status: 403,
      body: { code: 'forbidden' },
    });
  const allowed = { headers: { 'access-control-allow-origin': origin } };
  expect(await post('session', SESSION, { origin, host: 'localhost:1' })).toMatchObject({
    status: 200,
    ...allowed,
  });
  expect(await send('/v1/decide', { method: 'OPTIONS', headers: { origin } })).toMatchObject({
    status: 204,
    ...allowed,
  });
  expect((await send('/console', { method: 'OPTIONS', headers: { origin } })).status).toBe(404);
  expect(await runStudio(['a2g', '--port', '0', '--allow-origin', '*'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('a page on this machine'),
  });
});

test('an order is given at the next ask if it is still legal, and ends as the game reports', async () => {
  const game = await startBridge();
  const { order, reaches } = await direct(game);
  const endings = {
    executed: { state: 'completed', detail: expect.stringContaining('hunger_delta -0.5') },
    blocked: { state: 'failed', reason: 'x-awpstudio.blocked' },
    expired: { state: 'failed', reason: 'x-awpstudio.expired' },
  };
  for (const [status, ending] of Object.entries(endings)) {
    expect((await order(status)).result.state).toBe('accepted');
    const [first, second] = await game.ask([duck('d1'), duck('d2')]);
    expect([first, second]).toMatchObject([{ source: 'AI', action: 'dive', ttl_ms: 12_000 }, NATIVE]);
    await reaches(status, { state: 'executing' });
    await game.report(first, status, { hunger_delta: -0.5 });
    await reaches(status, ending);
  }

  await order('late');
  expect(await game.ask([duck('d1', ['rest'])])).toMatchObject([NATIVE]);
  await reaches('late', { state: 'rejected', reason: 'x-awpstudio.not_legal' });
  expect((await order('illegal')).error.data.detail).toContain('not legal');
});

test('entities come and go under one manifest, and an order never passes to another life of its id', async () => {
  const game = await startBridge();
  const { order, reaches, notices } = await direct(game);
  expect((await order('early', { entity: 'd3' })).error.data.detail).toContain('no entity d3');
  await order('orphan');
  await game.list('d2', 'd3');
  await game.list('d1', 'd2', 'd3');
  await order('newcomer', { entity: 'd3' });
  expect(await game.ask([duck('d1'), duck('d3')])).toMatchObject([NATIVE, { action: 'dive' }]);
  await reaches('orphan', { state: 'rejected', reason: 'x-awpstudio.entity_gone' });
  await eventually(() =>
    expect(notices('world.event').map(({ event, detail }) => `${event} ${detail.entity}`)).toEqual(
      expect.arrayContaining(['entity_removed d1', 'entity_appeared d3']),
    ),
  );
});

test('a held order stands until a cancel, a new epoch or the end of its session', async () => {
  const game = await startBridge();
  const { order, reaches, call, notices } = await direct(game);
  const next = async (epoch) => (await game.ask([duck('d1')], epoch))[0];
  await order('cancelled', { hold: true });
  const [first, second] = [await next(), await next()];
  expect([first.action, second.action]).toEqual(['dive', 'dive']);
  expect(second.decision_id).not.toBe(first.decision_id);
  await reaches('cancelled', { state: 'executing', detail: 'Held for 2 decisions so far.' });
  expect((await call('action.cancel', { action_id: 'cancelled' })).result.state).toBe('cancelling');
  expect(await next()).toMatchObject(NATIVE);
  await reaches('cancelled', { state: 'cancelled', aborted_at_progress: 0 });

  await order('voided', { hold: true });
  expect([await next(), await next(2)]).toMatchObject([{ action: 'dive' }, NATIVE]);
  await reaches('voided', { state: 'failed', reason: 'x-awpstudio.voided' });
  const withFraction = notices('action.status').filter(
    (status) => (status.progress ?? status.aborted_at_progress) !== undefined,
  );
  expect(withFraction).toMatchObject([{ state: 'cancelled' }]);

  await order('abandoned', { hold: true });
  expect(await next(2)).toMatchObject({ action: 'dive' });
  void call('session.close');
  await reaches('abandoned', { state: 'cancelling' });
  expect(await next(2)).toMatchObject(NATIVE);
});

test('a new manifest voids the orders under the old one, with that as their cause', async () => {
  const game = await startBridge();
  const { order, reaches } = await direct(game);
  await order('given', { hold: true });
  await game.ask([duck('d1')]);
  await order('waiting', { entity: 'd2' });
  await game.post('session', { ...SESSION, manifest: { entity_types: { goose: DUCK } } });
  const voided = { reason: 'x-awpstudio.voided', detail: expect.stringContaining('another manifest') };
  await reaches('given', { state: 'failed', ...voided });
  await reaches('waiting', { state: 'rejected', ...voided });
});

test('an upstream service decides for the rest and is recorded, and its faults never reach the game', async () => {
  const heard = [];
  let answer = (entities) => [
    200,
    entities.map(({ id }) => ({
      id,
      source: 'AI',
      action: 'rest',
      decision_id: `theirs-${id}`,
      ttl_ms: 2000,
    })),
  ];
  const upstream = createServer(async (request, response) => {
    const body = await json(request);
    heard.push({ path: request.url, ...body });
    const [status, decisions] = request.url === '/v1/decide' ? (answer(body.entities) ?? []) : [200];
    if (status) response.writeHead(status).end(JSON.stringify({ a2g: '0.1', epoch: body.epoch, decisions }));
  });
  const out = join(scratchFolder(), 'game.mcap');
  const url = `http://127.0.0.1:${await listenForTest(upstream)}`;
  const game = await startBridge('--upstream', url, '--upstream-timeout-ms', '1000', '--out', out);
  await (await direct(game)).order('mine');
  const [mine, theirs] = await game.ask([duck('d1'), duck('d2')]);
  expect([mine.action, theirs.decision_id]).toEqual(['dive', 'theirs-d2']);
  await Promise.all([game.report(mine, 'executed'), game.report(theirs, 'executed')]);
  const sentTo = (route) => heard.filter(({ path }) => path === `/v1/${route}`);
  await eventually(() => expect(sentTo('report')).toMatchObject([{ decision_id: 'theirs-d2' }]));
  expect(sentTo('decide')).toMatchObject([{ entities: [{ id: 'd2' }] }]);

  const faults = [
    [() => [200, [{ ...theirs, action: 'fly' }]], /fly, which is not legal/],
    [() => undefined, /did not answer within 1000 ms/],
    [() => [403], /with 403/],
  ];
  for (const [faulty, reason] of faults) {
    answer = faulty;
    expect(await game.ask([duck('d2')])).toMatchObject([
      { source: 'FALLBACK', reason: expect.stringMatching(reason) },
    ]);
  }

  expect((await game.stop()).code).toBe(0);
  const frames = (await readWhole(out)).query('frames', { channel: 'exchanges', limit: 1000 });
  const exchanges = frames.flatMap(({ frame }) => JSON.parse(Buffer.from(frame.payload)).events);
  expect(exchanges.find(({ route }) => route === 'decide')).toMatchObject({
    text: 'd1: dive (order), d2: rest (upstream)',
    upstream: { reply: { decisions: [theirs] } },
  });
});

test('a script steers one duck of the example game, and both recordings keep to the protocol', async () => {
  const folder = scratchFolder();
  const [world, run, script] = ['world.mcap', 'run.mcap', 'script.json'].map((name) => join(folder, name));
  const bridge = await startBridge('--out', world);
  const pond = startPond(bridge.url);
  onTestFinished(pond.stop);
  await eventually(() => expect(bridge.output.stderr).toContain('Pond has opened a session'));
  const steps = [
    { wait_ms: 500 },
    { submit: { type: 'duck.hide', params: { entity: 'duck-2' } }, expect: 'completed' },
  ];
  writeFileSync(script, JSON.stringify({ embodiment: 'director', steps }));
  expect(await runStudio(['run', bridge.worldUrl, '--script', script, '--out', run])).toMatchObject({
    code: 0,
  });
  expect(pond.reports()).toEqual(['duck-2 hide executed']);
  await bridge.stop();
  expect(JSON.parse((await runStudio(['check', '--json', world, run])).stdout)).toEqual({ findings: [] });
});
