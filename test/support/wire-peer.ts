import { once } from 'node:events';
import { WebSocket } from 'ws';
import { AGENT_MANIFEST } from './agent-manifest.ts';

const PING_MS = 300;

/** A bare, initialized AWP connection that keeps itself alive. A call resolves with the whole response. */
export async function connectPeer(url, token, name = AGENT_MANIFEST.agent.name) {
  const socket = new WebSocket(url, 'awp', { headers: token ? { Authorization: `Bearer ${token}` } : {} });
  const notifications = [];
  const waiting = new Map();
  let ids = 0;
  const call = (method, params = {}) =>
    new Promise((resolve) => {
      waiting.set(++ids, resolve);
      socket.send(JSON.stringify({ jsonrpc: '2.0', id: ids, method, params }));
    });
  socket.on('message', (data) => {
    const message = JSON.parse(data);
    if (message.method) notifications.push(message);
    else waiting.get(message.id)?.(message);
  });
  await once(socket, 'open');
  const pings = setInterval(() => call('ping', { origin_ns: 0 }), PING_MS);
  const closed = once(socket, 'close').finally(() => clearInterval(pings));
  const { result: manifest } = await call('initialize', {
    ...AGENT_MANIFEST,
    agent: { ...AGENT_MANIFEST.agent, name },
  });
  const notices = (method) => notifications.filter((it) => it.method === method).map(({ params }) => params);
  const notify = (method, params) => socket.send(JSON.stringify({ jsonrpc: '2.0', method, params }));
  return { manifest, call, notify, notices, closed, close: () => socket.close() };
}
