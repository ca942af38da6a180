import { once } from 'node:events';
import { decode, encode } from 'cborg/extended';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { connectRpc } from '#shared/api/rpc.ts';
import { startStudio } from './processes.ts';

export async function serveForTest(args = [], env = {}) {
  const server = await startStudio(['serve', '--port', '0', ...args], env);
  onTestFinished(() => server.stop());
  return server;
}

/** A window without a page. It answers for its lease unless told to freeze, and for each state unless it is slow. */
export async function attach({ url }) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}engine`);
  await once(socket, 'open');
  const window = { isFrozen: false, isSlow: false, heard: [], states: [], socket };
  const handlers = {
    onState(state) {
      window.states.push(state);
      return window.isSlow && new Promise(() => undefined);
    },
    sampleInput: () => window.input,
    onActivity: () => undefined,
    renewLease: () => window.isFrozen && new Promise(() => undefined),
  };
  const listen = (receive) =>
    socket.on('message', (data) => (window.heard.push(data), receive(decode(data))));
  return Object.assign(window, {
    engine: connectRpc(handlers, { post: (message) => socket.send(encode(message)), listen }),
  });
}
