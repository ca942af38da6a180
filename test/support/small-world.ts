import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';

export const SESSION_TOKEN = 'st_small_world_session_token';

export const smallManifest = () => ({
  protocol_version: '0.1',
  world: { name: 'small', version: '1', vendor: 'test' },
  time_models: ['streaming'],
  embodiments: [{ id: 'arm_01', kind: 'manipulator', action_types: ['wave'], channels: ['joints'] }],
  observation_channels: [
    { id: 'joints', modality: 'proprio/json', rate_hz: 10, loss_class: 'reliable', schema: {} },
  ],
  action_schemas: [
    {
      type: 'wave',
      params_schema: { type: 'object', properties: { times: { type: 'integer' } } },
      duration: 'extended',
      preemption: 'replace',
    },
  ],
  safety_policy: { envelopes: [], safe_state: { behavior: 'hold', watchdog_ms: 2000 } },
});

export const smallReady = (changes) => ({
  session_id: 'sess_1',
  session_token: SESSION_TOKEN,
  reconnect_window_ms: 5000,
  heartbeat_interval_ms: 5000,
  granted: {
    channels: [{ channel: 'joints', rate_hz: 10, channel_id: 1 }],
    action_types: ['wave'],
    envelopes: [],
  },
  stream_endpoints: [{ binding: 'inline' }],
  ...changes,
});

/** Listens on loopback for the length of one test; resolves with the port. */
export async function listenForTest(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => undefined)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return server.address().port;
}

/**
 * The least that a world must do to hold a session, so that a test can add one fault to it. A method returns
 * its result, throws its error, or returns nothing to leave the request unanswered.
 */
export async function startSmallWorld(methods = {}, server = createServer()) {
  const world = {
    url: `ws://127.0.0.1:${await listenForTest(server)}`,
    /** Each accepted socket, with its upgrade request and, once it has closed, how. */
    controls: [],
    streams: [],
    received: [],
    send: (message) => world.controls.at(-1).socket.send(JSON.stringify({ jsonrpc: '2.0', ...message })),
    notify: (method, params) => world.send({ method, params }),
  };
  let status_seq = 0;
  const handlers = {
    initialize: smallManifest,
    ping: ({ origin_ns }) => ({ origin_ns, receive_ns: 0, transmit_ns: 0 }),
    'session.open': () => smallReady(),
    'session.close': () => ({}),
    'action.submit': ({ action_id }) => {
      const stamps = { received_ts_mono_ns: 0, ts_mono_ns: 0 };
      return { action_id, state: 'accepted', status_seq: ++status_seq, ...stamps };
    },
    ...methods,
  };

  new WebSocketServer({ server }).on('connection', (socket, request) => {
    const peer = { socket, request, closed: undefined };
    socket.on('close', (code, reason) => (peer.closed = [code, reason.toString()]));
    if (request.url === '/stream') return void world.streams.push(peer);
    world.controls.push(peer);
    socket.on('message', (text) => {
      const message = JSON.parse(text);
      const reply = (body) => socket.send(JSON.stringify({ jsonrpc: '2.0', id: message.id, ...body }));
      world.received.push(message);
      try {
        const result = handlers[message.method]?.(message.params, world);
        if (result !== undefined) reply({ result });
      } catch (error) {
        reply({ error });
      }
    });
  });
  return world;
}
