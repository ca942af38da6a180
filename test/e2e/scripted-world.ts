import { once } from 'node:events';
import { WebSocketServer } from 'ws';

const KEYFRAME = 1;

/**
 * A real AWP server that sends exactly the frames that a test gives it, faulty ones too. `channels` are partial
 * channel declarations; `paramsSchemas` maps action types to their schemas; `manifest` and `ready` override the rest.
 * `results` adds or replaces methods, given the function that stamps a status.
 */
export async function startScriptedWorld({
  channels = [{ id: 'state' }],
  paramsSchemas = { wave: {} },
  manifest = {},
  ready = {},
  results: ownResults = () => ({}),
} = {}) {
  const declared = channels.map((channel) => ({
    modality: 'proprio/json',
    rate_hz: 10,
    loss_class: 'reliable',
    stale_after_ms: 600_000,
    schema: {},
    ...channel,
  }));
  const action_types = Object.keys(paramsSchemas);
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');

  const origin = process.hrtime.bigint();
  const nowNs = () => Number(process.hrtime.bigint() - origin);
  const submitted = [];
  const opened = once(server, 'session');
  let session;
  let seq = {};
  let status_seq = 0;

  const results = {
    initialize: () => ({
      protocol_version: '0.1',
      world: { name: 'Scripted', version: '1', vendor: 'test' },
      time_models: ['streaming'],
      embodiments: [{ id: 'body', kind: 'avatar', action_types, channels: declared.map(({ id }) => id) }],
      observation_channels: declared,
      action_schemas: action_types.map((type) => ({
        type,
        params_schema: paramsSchemas[type],
        duration: 'instant',
        preemption: 'replace',
      })),
      safety_policy: { envelopes: [], safe_state: { behavior: 'hold', watchdog_ms: 2000 } },
      ...manifest,
    }),
    ping: ({ origin_ns }) => ({ origin_ns, receive_ns: nowNs(), transmit_ns: nowNs() }),
    'session.open': ({ embodiment }, socket) => {
      [session, seq, status_seq] = [socket, {}, 0];
      setImmediate(() => server.emit('session'));
      const grants = declared.map(({ id, rate_hz }, index) => ({
        channel: id,
        rate_hz,
        channel_id: index + 1,
      }));
      return {
        session_id: `sess_${nowNs()}`,
        session_token: 'st_scripted_world_token',
        reconnect_window_ms: 5000,
        heartbeat_interval_ms: 5000,
        granted: { channels: grants, action_types: embodiment ? action_types : [], envelopes: [] },
        stream_endpoints: [{ binding: 'inline' }],
        ...ready,
      };
    },
    'action.submit': (params) => {
      submitted.push(params);
      return {
        action_id: params.action_id,
        state: 'accepted',
        status_seq: ++status_seq,
        received_ts_mono_ns: nowNs(),
        ts_mono_ns: nowNs(),
      };
    },
    ...ownResults(() => ({ status_seq: ++status_seq, ts_mono_ns: nowNs() })),
  };
  server.on('connection', (socket) =>
    socket.on('message', (text) => {
      const { id, method, params } = JSON.parse(text);
      if (id === undefined) results[method]?.(params, socket);
      if (id !== undefined && method)
        socket.send(JSON.stringify({ jsonrpc: '2.0', id, result: results[method]?.(params, socket) ?? {} }));
    }),
  );

  const notify = (method, params, socket = session) =>
    socket.send(JSON.stringify({ jsonrpc: '2.0', method, params }));
  return {
    url: `ws://127.0.0.1:${server.address().port}`,
    /** The params of every `action.submit`. */
    submitted,
    nowNs,
    /** Resolves once a session is open. */
    opened,
    /** A `Uint8Array` is sent as it is, and anything else as JSON. */
    send(channel, payload, header = {}) {
      const bytes =
        payload instanceof Uint8Array ? Buffer.from(payload) : Buffer.from(JSON.stringify(payload));
      const channel_id = declared.findIndex(({ id }) => id === channel) + 1;
      seq[channel] = (seq[channel] ?? 0) + 1;
      const stamps = { ts_mono_ns: nowNs(), ts_send_ns: nowNs() };
      notify('obs.frame', {
        channel_id,
        seq: seq[channel],
        flags: KEYFRAME,
        ...stamps,
        payload_b64: bytes.toString('base64'),
        ...header,
      });
    },
    event: (event, detail = {}) =>
      notify('world.event', { event, detail, status_seq: ++status_seq, ts_mono_ns: nowNs() }),
    /** An approver has no session. */
    tellAll: (method, params) => server.clients.forEach((socket) => notify(method, params, socket)),
    stop() {
      for (const socket of server.clients) socket.terminate();
      server.close();
    },
  };
}
