// The load world, in a process of its own. It shares no code with the studio, and costs as little as it can.
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { createBirpc } from 'birpc';
import { WebSocketServer } from 'ws';
import { cloudPayload, signalPayload, videoPayload } from './payloads.js';
import { manifestOf, readyOf } from './terms.js';

const HEADER_BYTES = 40;
const FLOOD_WRITE_BYTES = 256 * 1024;
const PROBE_MS = 5;
const COLOUR_MS = 700;

const channels = JSON.parse(process.argv[2]);
const server = new WebSocketServer({ host: '127.0.0.1', port: 0, perMessageDeflate: false });
await once(server, 'listening');
const url = `ws://127.0.0.1:${server.address().port}`;

const nowNs = () => Math.round(performance.now() * 1e6);
const wallMs = () => performance.timeOrigin + performance.now();
const heard = { setpoints: [], colourChanges: [], longestPingMs: 0 };
let [control, stream, seqs, statusSeq] = [undefined, undefined, [], 0];

/** A keyframe's header with `ts_send_ns`. A channel's first frame is also a resync. */
function writeHeader(bytes, at, channelId, payloadBytes) {
  const seq = (seqs[channelId] = (seqs[channelId] ?? 0) + 1);
  const stampNs = nowNs();
  bytes.writeUInt32LE(0x46505741, at);
  bytes[at + 4] = 1;
  bytes[at + 5] = seq === 1 ? 0x0d : 0x05;
  bytes.writeUInt16LE(channelId, at + 6);
  bytes.writeUInt32LE(seq, at + 8);
  bytes.writeUInt32LE(payloadBytes, at + 24);
  bytes.writeUInt32LE(0x0803000a, at + 28);
  for (const place of [at + 16, at + 32]) {
    bytes.writeUInt32LE(stampNs % 2 ** 32, place);
    bytes.writeUInt32LE(Math.floor(stampNs / 2 ** 32), place + 4);
  }
}

/** An unmasked binary WebSocket message with room for the header. */
function onTheWire(payload) {
  const length = HEADER_BYTES + payload.length;
  const prefix = Buffer.alloc(length < 65_536 ? 4 : 10);
  prefix.set([0x82, length < 65_536 ? 126 : 127]);
  if (length < 65_536) prefix.writeUInt16BE(length, 2);
  else prefix.writeUInt32BE(length, 6);
  return { headerAt: prefix.length, bytes: Buffer.concat([prefix, Buffer.alloc(HEADER_BYTES), payload]) };
}

/** How long the other side takes to answer a ping is the most that its wire thread can have stalled. */
async function probe(signal) {
  while (control && !signal.aborted) {
    const sentMs = performance.now();
    control.send(
      JSON.stringify({ jsonrpc: '2.0', id: 'probe', method: 'ping', params: { origin_ns: nowNs() } }),
    );
    await once(server, 'probed');
    heard.longestPingMs = Math.max(heard.longestPingMs, performance.now() - sentMs);
    await setTimeout(PROBE_MS);
  }
}

const stamp = () => ({ status_seq: ++statusSeq, ts_mono_ns: nowNs() });
const hearSetpoint = (payload) => heard.setpoints.push({ atMs: wallMs(), ...JSON.parse(payload) });
const METHODS = {
  initialize: () => manifestOf(channels),
  ping: ({ origin_ns }) => ({ origin_ns, receive_ns: nowNs(), transmit_ns: nowNs() }),
  'session.open'({ embodiment }, socket) {
    [control, statusSeq] = [socket, 0];
    return readyOf(channels, { isAgent: Boolean(embodiment), streamUrl: `${url}/stream` });
  },
  'action.submit': ({ action_id }) => ({
    action_id,
    state: 'executing',
    received_ts_mono_ns: nowNs(),
    ...stamp(),
  }),
  'action.cancel': ({ action_id }) => ({ action_id, state: 'cancelled', status_seq: ++statusSeq }),
};

server.on('connection', (socket, request) => {
  if (request.url === '/stream') {
    [stream, seqs] = [Object.assign(socket, { raw: request.socket }), []];
    socket.on('message', (frame) => hearSetpoint(frame.subarray(frame.length - frame.readUInt32LE(24))));
    socket.on('close', () => stream === socket && (stream = undefined));
    server.emit('streaming');
    return;
  }
  socket.on('close', () => control === socket && (control = undefined));
  socket.on('message', (text) => {
    const { id, method, params } = JSON.parse(text);
    if (id === 'probe') server.emit('probed');
    else if (id !== undefined)
      socket.send(JSON.stringify({ jsonrpc: '2.0', id, result: METHODS[method]?.(params, socket) ?? {} }));
  });
});

const MAKERS = {
  signals: () => () => signalPayload(performance.now() / 1000, 60),
  cloud({ points }) {
    const clouds = Array.from({ length: 8 }, (_, step) => cloudPayload(points, (step * Math.PI) / 4));
    return (count) => clouds[count % clouds.length];
  },
  video() {
    const pictures = [videoPayload(false), videoPayload(true)];
    return () => {
      const isRed = Math.floor(performance.now() / COLOUR_MS) % 2;
      if (heard.colourChanges.at(-1)?.isRed !== isRed) heard.colourChanges.push({ isRed, atMs: wallMs() });
      return pictures[isRed];
    };
  },
};

const api = {
  url: () => url,
  streaming: async () => void (stream ?? (await once(server, 'streaming'))),
  heard: () => heard,
  /** Resolves once the other side has read all that the stream was sent. */
  drained: () => (stream.ping(), once(stream, 'pong').then(() => undefined)),

  /** Sends every channel at its rate from now on, to whoever has the stream. */
  play(options = {}) {
    channels.forEach(({ id, rate_hz }, at) => {
      const make = MAKERS[id](options);
      const startMs = performance.now();
      let count = 0;
      const sendDue = () => {
        for (; count < ((performance.now() - startMs) * rate_hz) / 1000; count++) {
          const payload = make(count);
          const header = Buffer.alloc(HEADER_BYTES);
          if (!stream) continue;
          writeHeader(header, 0, at + 1, payload.length);
          stream.send(header, { fin: false });
          stream.send(payload);
        }
      };
      setInterval(sendDue, Math.max(2, 250 / rate_hz));
    });
  },

  /** Sends `count` frames of the first channel as fast as the socket takes them. */
  async flood(count, payloadBytes) {
    const text = payloadBytes < 100 ? '{"q_rad":[0.25,-1.5]}' : signalPayload(1).toString();
    const payload =
      channels[0].id === 'cloud'
        ? cloudPayload(Math.floor(payloadBytes / 12), 0)
        : Buffer.from(`${text.slice(0, -1)},"note":"${'x'.repeat(payloadBytes - text.length - 10)}"}`);
    const { headerAt, bytes } = onTheWire(payload);
    const perWrite = Math.ceil(FLOOD_WRITE_BYTES / bytes.length);
    const block = Buffer.concat(Array(perWrite).fill(bytes));
    const probing = new AbortController();
    heard.longestPingMs = 0;
    const probed = probe(probing.signal);
    for (let left = count; left > 0; left -= perWrite) {
      const frames = Math.min(left, perWrite);
      for (let frame = 0; frame < frames; frame++)
        writeHeader(block, frame * bytes.length + headerAt, 1, payload.length);
      await new Promise((resolve) => stream.raw.write(block.subarray(0, frames * bytes.length), resolve));
      await new Promise(setImmediate);
    }
    probing.abort();
    await probed;
  },
};
createBirpc(api, {
  post: (message) => process.send(message),
  on: (receive) => process.on('message', receive),
});
process.on('disconnect', () => process.exit());
process.send({ isReady: true });
