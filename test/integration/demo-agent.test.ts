import { once } from 'node:events';
import { describe, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { AgentSwitch } from '#main/demo/agent/agent.ts';
import { startDepot } from '#main/demo/depot.ts';
import { connectPeer } from '#test/support/wire-peer.ts';

const APPROVER_TOKEN = 'approver';
const PATIENTLY = { timeout: 60_000, interval: 200 };

async function watchDepot({ onTestFinished }, options = {}) {
  const { mode = 'streaming' } = options;
  const depot = await startDepot({ mode, port: 0, approverToken: APPROVER_TOKEN, ...options });
  onTestFinished(() => depot.close());
  const observer = await connectPeer(depot.url, options.token);
  await observer.call('session.open', { mode, subscribe: [{ channel: 'events' }] });
  const log = () =>
    observer
      .notices('obs.frame')
      .flatMap(({ payload_b64 }) => JSON.parse(Buffer.from(payload_b64, 'base64')).events);
  return { depot, count: (kind) => log().filter((entry) => entry.kind === kind).length };
}

/** Only a holder can mint a transfer token, so this asks on the agent's own connection and keeps the reply. */
async function startRelay({ onTestFinished }, url) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  onTestFinished(() => server.close());
  let world;
  server.on('connection', (agent) => {
    const upstream = (world = new WebSocket(url, 'awp'));
    const opened = once(upstream, 'open');
    agent
      .on('message', (data) => opened.then(() => upstream.send(String(data))))
      .on('close', () => upstream.close());
    upstream.on('close', () => agent.close());
    upstream.on('message', (data) => {
      const { id, result } = JSON.parse(data);
      if (id === 'relay') server.emit('minted', result.transfer_token);
      else agent.send(String(data));
    });
  });
  const mintToken = async () => {
    world.send(JSON.stringify({ jsonrpc: '2.0', id: 'relay', method: 'session.transfer', params: {} }));
    return (await once(server, 'minted'))[0];
  };
  return { url: `ws://127.0.0.1:${server.address().port}`, mintToken };
}

describe.concurrent('the demo agent', { timeout: 150_000 }, () => {
  test.for(['streaming', 'lockstep'])(
    'moves crates in %s though nobody answers its request',
    async (mode, context) => {
      const { count } = await watchDepot(context, { mode, token: 'secret', agent: true });
      await context.expect.poll(() => count('placed'), PATIENTLY).toBeGreaterThan(0);
      context.expect(count('collision')).toBe(0);
    },
  );

  test.for([
    ['approve', 1],
    ['deny', 0],
  ])('carries on after an approver says %s', async ([decision, rushes], context) => {
    const { expect } = context;
    const { depot, count } = await watchDepot(context, { agent: true });
    const approver = await connectPeer(depot.url, APPROVER_TOKEN);
    const requests = () => approver.notices('safety.approval_requested');
    await expect
      .poll(requests, PATIENTLY)
      .toMatchObject([{ type: 'rush_to', task: { content: [{ type: 'text' }] } }]);
    const answer = await approver.call('safety.approval.respond', {
      approval_id: requests()[0].approval_id,
      decision,
    });
    expect(answer.result).toEqual({});
    await expect.poll(() => count('placed'), PATIENTLY).toBeGreaterThan(0);
    await expect.poll(() => count('arrived'), PATIENTLY).toBe(rushes);
    expect(requests()).toHaveLength(1);
  });

  test('carries on after a takeover, once the robot is free', async (context) => {
    const { expect, onTestFinished } = context;
    const { depot, count } = await watchDepot(context);
    const relay = await startRelay(context, depot.url);
    const errors = [];
    const agent = new AgentSwitch({ url: relay.url }, (error) => errors.push(error));
    onTestFinished(() => agent.close());
    agent.set(true);
    await expect.poll(() => count('driving'), PATIENTLY).toBe(1);

    const person = await connectPeer(depot.url);
    const takeover = { takeover: true, transfer_token: await relay.mintToken() };
    await person.call('session.open', { mode: 'streaming', embodiment: 'robot_02', ...takeover });
    const slots = Array(40).fill({ keys: ['KeyA'] });
    await person.call('action.submit', {
      action_id: 'spin',
      type: 'input_chunk',
      params: { slot_ms: 50, slots },
    });
    await expect.poll(() => person.notices('action.status').at(-1)?.state, PATIENTLY).toBe('completed');
    const handled = () => count('picked') + count('placed');
    const handledBefore = handled();
    await person.call('session.close');
    await expect.poll(handled, PATIENTLY).toBeGreaterThan(handledBefore);
    expect(errors).toEqual([]);
  });

  test('carries on after an e-stop, and frees its robot when switched off', async (context) => {
    const { expect } = context;
    const { depot, count } = await watchDepot(context);
    depot.setAgent(true);
    await expect.poll(() => count('driving'), PATIENTLY).toBe(1);
    const person = await connectPeer(depot.url);
    const bind = async () =>
      (await person.call('session.open', { mode: 'streaming', embodiment: 'robot_02' })).error?.code;
    depot.setEStop(true);
    expect(await bind()).toBe(2001);
    depot.setEStop(false);
    await expect.poll(() => count('driving'), PATIENTLY).toBeGreaterThan(1);
    depot.setAgent(false);
    await expect.poll(bind, PATIENTLY).toBeUndefined();
  });
});
