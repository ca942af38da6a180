import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { Redactor } from '#main/sources/redactor.ts';
import { Tap } from '#main/sources/tap/tap.ts';
import { AGENT_MANIFEST } from './agent-manifest.ts';
import { eventually } from './links.ts';
import { smallManifest, smallReady, startSmallWorld } from './small-world.ts';

/** A tap for the length of one test. Each agent has its own redactor and list of entries, as in the engine. */
export async function tapForTest(url, address = {}) {
  const entries = [];
  const byAgent = [];
  const statuses = [];
  const tap = await Tap.start({
    world: { url, ...address },
    port: 0,
    onAgent() {
      const [redactor, own] = [new Redactor(), []];
      byAgent.push(own);
      return {
        protect: (secret, isCertain) => redactor.protect(secret, isCertain),
        redact: (entry) => redactor.redact(entry),
        record(entry) {
          own.push(redactor.redact(entry));
          entries.push(own.at(-1));
        },
      };
    },
    onChange: ({ status }) => statuses.push(status),
  });
  onTestFinished(() => tap.close());
  const ofKind = (kind) => entries.filter((entry) => entry.kind === kind);
  return {
    tap,
    entries,
    byAgent,
    statuses,
    ofKind,
    messages: () => ofKind('message').map((entry) => ({ ...entry, ...JSON.parse(entry.text) })),
    interventions: () =>
      entries
        .filter(({ event, action }) => event === 'intervention' && action !== 'all_clear')
        .map(({ action }) => action),
  };
}

/** An agent that sends nothing of its own accord. A call resolves with the whole response. */
export async function dialAgent(url, { protocols = ['awp'], ...options } = {}) {
  const socket = new WebSocket(url, protocols, options);
  onTestFinished(() => socket.terminate());
  const [raw, received, waiting] = [[], [], new Map()];
  let ids = 0;
  socket.on('message', (data) => {
    raw.push(data);
    if (data[0] !== '{'.charCodeAt(0)) return;
    const message = JSON.parse(data);
    received.push(message);
    if (!message.method) waiting.get(message.id)?.(message);
  });
  const closed = new Promise((resolve) => socket.on('close', (code, why) => resolve([code, String(why)])));
  await once(socket, 'open');
  const send = (message) => socket.send(JSON.stringify({ jsonrpc: '2.0', ...message }));
  const call = (method, params = {}) =>
    new Promise((resolve) => {
      waiting.set(++ids, resolve);
      send({ id: ids, method, params });
    });
  return {
    socket,
    raw,
    received,
    closed,
    send,
    call,
    initialize: (name = 'test') =>
      call('initialize', { ...AGENT_MANIFEST, agent: { ...AGENT_MANIFEST.agent, name } }),
    /** Once this is answered, so is everything before it that was not held. */
    ping: () => call('ping', { origin_ns: 0 }),
    submit: (action_id, more = {}) => call('action.submit', { action_id, type: 'wave', params: {}, ...more }),
  };
}

export async function openAgent(url, { name, open, ...options } = {}) {
  const agent = await dialAgent(url, options);
  await agent.initialize(name);
  const { result } = await agent.call('session.open', { mode: 'streaming', embodiment: 'arm_01', ...open });
  return { ...agent, ready: result };
}

export async function resumeAgent(url, { session_token }) {
  const agent = await dialAgent(url);
  await agent.initialize();
  return { ...agent, reply: await agent.call('session.resume', { session_token, last_status_seq: 0 }) };
}

export const dialStream = ({ stream_endpoints, session_token }) =>
  dialAgent(stream_endpoints[0].url, { headers: { Authorization: `Bearer ${session_token}` } });

/** The small world with numbered sessions, resumes, a stream endpoint, and `latest-wins` channel 2. */
export function startTappableWorld(methods = {}) {
  const sessions = [];
  const manifest = smallManifest();
  const [joints] = manifest.observation_channels;
  manifest.observation_channels.push({ ...joints, id: 'camera', loss_class: 'latest-wins' });
  manifest.safety_policy.max_basis_age_ms = 60_000;
  return startSmallWorld({
    initialize: () => manifest,
    'session.open'(_, { url }) {
      const ready = smallReady({
        session_id: `sess_${sessions.length + 1}`,
        session_token: `st_tappable_world_token_${sessions.length + 1}`,
        reconnect_window_ms: 60_000,
        stream_endpoints: [{ binding: 'ws', url: `${url}/stream` }, { binding: 'inline' }],
      });
      ready.granted.channels.push({ channel: 'camera', rate_hz: 10, channel_id: 2 });
      sessions.push(ready);
      return ready;
    },
    'session.resume': ({ session_token }) => sessions.find((ready) => ready.session_token === session_token),
    ...methods,
  });
}

/** One agent with an open session, through a tap. `handle` is the tap's object for it. */
export async function tappedSession(methods, options) {
  const world = await startTappableWorld(methods);
  const tapped = await tapForTest(world.url);
  const agent = await openAgent(tapped.tap.url, options);
  const [handle] = tapped.tap.agents;
  return {
    ...tapped,
    world,
    agent,
    handle,
    /** The params of each call of a method that reached the world. */
    arrived: (method) => world.received.filter((it) => it.method === method).map(({ params }) => params),
    held: (count) => eventually(() => (expect(handle.status.held).toHaveLength(count), handle.status.held)),
  };
}
