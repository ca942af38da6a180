// Depot behind its host, on a clock that only the test moves and with sockets that are arrays.
import { DepotWorld } from '#main/demo/depot-world.ts';
import { DEFAULT_TIMINGS } from '#main/demo/sim/timings.ts';
import { Host } from '#main/awp/host/host.ts';
import { AGENT_MANIFEST } from './agent-manifest.ts';

export const poseAt = (x, y, yaw = 0) => ({
  frame: 'world',
  p_m: [x, y, 0],
  q: [0, 0, Math.sin(yaw / 2), Math.cos(yaw / 2)],
});

const POLL_MS = 10;

class Peer {
  received = [];
  /** While set, the socket takes data and never flushes it. */
  isStalled = false;
  /** While set, the peer sends nothing of its own accord. */
  isQuiet = false;
  bufferedAmount = 0;
  closedWith;
  ready;
  #unflushed = [];
  #endpoint;
  #ids = 0;

  constructor(host, isApprover) {
    this.#endpoint = host.connect(this, { isApprover, streamUrl: 'ws://127.0.0.1/stream' });
  }

  send(text, flushed) {
    this.received.push(JSON.parse(text));
    if (flushed) this.#unflushed.push(flushed);
    if (!this.isStalled) for (const flush of this.#unflushed.splice(0)) flush();
  }

  close(code, reason) {
    this.closedWith = { code, reason };
  }

  say(text) {
    this.#endpoint.receive(text);
  }

  /** Returns the response if there is one yet; `answerTo` finds a later one. */
  call(method, params = {}) {
    const id = ++this.#ids;
    this.say(JSON.stringify({ jsonrpc: '2.0', id, method, params }));
    return this.answerTo(id) ?? { id };
  }

  answerTo(id) {
    return this.received.findLast((message) => message.id === id);
  }

  submit(type, params = {}, fields = {}) {
    const action_id = `a${this.#ids}`;
    const { error } = this.call('action.submit', { action_id, type, params, ...fields });
    if (error) throw Object.assign(new Error(error.data.detail), { code: error.code });
    return action_id;
  }

  command(seq, setpoint) {
    const { channel_id } = this.ready.granted.channels.find(({ channel }) => channel === 'drive');
    const payload_b64 = Buffer.from(JSON.stringify(setpoint)).toString('base64');
    const params = { channel_id, seq, ts_mono_ns: 0, flags: 1, payload_b64 };
    this.say(JSON.stringify({ jsonrpc: '2.0', method: 'cmd.frame', params }));
  }

  notices(method) {
    return this.received.filter((message) => message.method === method).map(({ params }) => params);
  }

  events(name) {
    return this.notices('world.event').filter(({ event }) => event === name);
  }

  /** From what was pushed, so that asking does not feed the watchdog. */
  status(id) {
    const reports = this.received.map(({ params, result }) => params ?? result);
    return reports.findLast((report) => report?.action_id === id && report.state);
  }

  frames(name) {
    const { channel_id } = this.ready.granted.channels.find(({ channel }) => channel === name);
    return this.notices('obs.frame')
      .filter((frame) => frame.channel_id === channel_id)
      .map((frame) => ({ ...frame, payload: Buffer.from(frame.payload_b64, 'base64') }));
  }
}

export function depotBench(mode = 'streaming', settings = {}) {
  let nowMs = 0;
  const peers = [];
  const errors = [];
  const world = new DepotWorld(mode, DEFAULT_TIMINGS);
  const onError = (error) => errors.push(error);
  const host = new Host(world, { ...DEFAULT_TIMINGS, nowNs: () => nowMs * 1e6, onError, ...settings });

  const connect = ({ isApprover = false } = {}) => {
    const peer = new Peer(host, isApprover);
    peer.call('initialize', AGENT_MANIFEST);
    peers.push(peer);
    return peer;
  };
  const open = ({ channels = [], ...params } = {}) => {
    const peer = connect();
    const subscribe = channels.map((channel) => (typeof channel === 'string' ? { channel } : channel));
    const { result, error } = peer.call('session.open', { mode, subscribe, ...params });
    if (error) throw Object.assign(new Error(error.data.detail), { code: error.code });
    return Object.assign(peer, { ready: result });
  };
  const run = (ms) => {
    for (const endMs = nowMs + ms; nowMs < endMs;) {
      nowMs += POLL_MS;
      if (nowMs % 500 === 0) for (const peer of peers) if (!peer.isQuiet) peer.call('ping', { origin_ns: 0 });
      host.poll();
    }
  };
  const tick = (peer, count = 1) => {
    const { id } = peer.call('world.tick', { expected_tick: host.simulation.tick, count });
    while (host.poll() === 0);
    return peer.answerTo(id);
  };
  return { world, host, errors, connect, open, run, tick, robot: () => world.state.robots[0] };
}
