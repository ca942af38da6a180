import { once } from 'node:events';
import { get } from 'node:http';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { poseAt } from '#test/support/depot-bench.ts';
import { runStudio, startStudio } from '#test/support/processes.ts';
import { connectPeer } from '#test/support/wire-peer.ts';

const [TOKEN, APPROVER_TOKEN] = ['agents-secret', 'approvers-secret'];
const BEARER = { Authorization: `Bearer ${TOKEN}` };
const PATIENTLY = { timeout: 15_000 };

describe('the listener', () => {
  let depot;
  beforeAll(async () => {
    depot = await startStudio(['world', '--port', '0', '--token', TOKEN], {
      AWP_APPROVER_TOKEN: APPROVER_TOKEN,
    });
  });
  afterAll(() => depot.stop());

  const upgradeStatus = ({ path = '', protocols = ['awp'], headers = BEARER }) =>
    new Promise((resolve, reject) => {
      const socket = new WebSocket(depot.url + path, protocols, { headers });
      socket
        .on('error', reject)
        .on('unexpected-response', (_request, response) => resolve(response.resume().statusCode));
      socket.on('open', () => {
        socket.close();
        resolve(101);
      });
    });

  test('prints a loopback URL first, and never a token', () => {
    expect(depot.output.stdout).toMatch(/^ws:\/\/127\.0\.0\.1:\d+\n$/);
    expect(depot.output.stderr).not.toContain('secret');
  });

  test.each([
    ['the token', {}, 101],
    ['the token as a subprotocol', { headers: {}, protocols: ['awp', `awp.bearer.${TOKEN}`] }, 101],
    ['the approver’s token', { headers: { Authorization: `Bearer ${APPROVER_TOKEN}` } }, 101],
    ['a tunnel’s own port', { headers: { ...BEARER, Host: 'localhost:9' } }, 101],
    ['no token', { headers: {} }, 401],
    ['a wrong token', { headers: { Authorization: `Bearer ${TOKEN}x` } }, 401],
    ['the world’s token on a stream', { path: '/stream' }, 401],
    ['a token in the URL', { path: `/?token=${TOKEN}` }, 400],
    ['no subprotocol', { protocols: [] }, 400],
    ['a web page', { headers: { ...BEARER, Origin: 'https://example.test' } }, 403],
    ['a page of this machine', { headers: { ...BEARER, Origin: 'http://127.0.0.1' } }, 403],
    ['a page with no origin', { headers: { ...BEARER, Origin: 'null' } }, 403],
    ['a foreign Host', { headers: { ...BEARER, Host: 'localhost.example.test' } }, 403],
    ['an unknown path', { path: '/other' }, 404],
  ])('answers an upgrade with %s', async (_name, request, status) => {
    expect(await upgradeStatus(request)).toBe(status);
  });

  test.each([
    [{}, 426],
    [{ Origin: 'https://example.test' }, 403],
  ])('serves no plain HTTP, with the headers %j', async (headers, status) => {
    const [response] = await once(get(depot.url.replace('ws', 'http'), { headers }), 'response');
    expect(response.resume().statusCode).toBe(status);
  });

  test('drops a peer that sends too much, and serves the next', async () => {
    const socket = new WebSocket(depot.url, 'awp', { headers: BEARER });
    await once(socket, 'open');
    socket.send('x'.repeat(2 << 20));
    expect((await once(socket, 'close'))[0]).toBe(1009);
    expect((await connectPeer(depot.url, TOKEN)).manifest.world.name).toBe('Depot');
  });

  test('exits 2 when its port is taken', async () => {
    const second = await runStudio(['world', '--port', new URL(depot.url).port, '--agent']);
    expect(second).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('Cannot listen') });
  });
});

test.each([
  [['--token', 'same', '--approver-token', 'same'], 'approve themselves'],
  [['--token', ''], 'empty'],
  [['--watchdog-ms', '60000'], 'reconnect window'],
  [['--mode', 'turbo'], 'lockstep'],
])('exits 2 for the options %j', async (flags, advice) => {
  const { code, stderr } = await runStudio(['world', '--port', '0', ...flags]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(advice)]);
});

test.each(['SIGINT', 'SIGTERM'])('ends actions and sessions, then exits 0, on %s', async (signal) => {
  const depot = await startStudio(['world', '--port', '0', '--agent']);
  onTestFinished(() => depot.stop('SIGKILL'));
  const agent = await connectPeer(depot.url);
  await agent.call('session.open', { mode: 'streaming', embodiment: 'robot_01' });
  const params = { pose: poseAt(3, 0), max_speed_mps: 0.1 };
  await agent.call('action.submit', { action_id: 'a', type: 'drive_to', params });
  await expect.poll(() => agent.notices('action.status').length, PATIENTLY).toBeGreaterThan(0);

  const { code, stderr } = await depot.stop(signal);
  expect([code, stderr]).toEqual([0, expect.not.stringContaining('error')]);
  expect((await agent.closed)[0]).toBe(1001);
  expect(agent.notices('action.status').at(-1)).toMatchObject({
    state: 'cancelled',
    reason: 'session_closed',
  });
  expect(agent.notices('session.state').at(-1)).toMatchObject({ state: 'closed', reason: 'world_shutdown' });
});
