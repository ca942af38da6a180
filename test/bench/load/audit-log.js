import { hash } from 'node:crypto';
import { closeSync, openSync, writeSync } from 'node:fs';
import { HELLO, manifestOf, openingOf, readyOf, signalChannel } from './terms.js';

const FRAME_HZ = 110;

const sortKeys = (_, value) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

export const STYLES = {
  'as awp-sim writes': JSON.stringify,
  'with sorted keys and spaces': (record) =>
    JSON.stringify(record, sortKeys, 1).replace(/(,?)\n */g, (_, comma) => comma && ', '),
};

/**
 * A chained audit log of at least `bytes`, or of so many `actions`. By default it has the proportions of an agent's session
 * on awp-sim: each second has 110 frames and 14 messages, among them one action from submission to completion. With
 * `numbers` it is a bundle, whose payloads each have so many. `frameEvery` thins the frames.
 */
export function writeAuditLog(
  path,
  {
    bytes = Infinity,
    actions = Infinity,
    channelCount = 1,
    numbers = 0,
    frameEvery = 1,
    stringify = JSON.stringify,
  },
) {
  const file = openSync(path, 'w');
  const channels = Array.from({ length: channelCount }, (_, at) => ({
    ...signalChannel(FRAME_HZ / frameEvery),
    ...(at > 0 && { id: `signals_${at}` }),
  }));
  const totals = { bytes: 0, lines: 0, frames: 0, actions: 0 };
  let [lines, prev_hash, ts_mono_ns, id, status_seq] = [[], null, 0, 0, 0];
  const log = (direction, kind, body, more = {}) => {
    lines.push(stringify({ ...more, ts_mono_ns, direction, kind, body, prev_hash }));
    prev_hash = hash('sha256', lines.at(-1));
  };
  const notify = (method, params) => log('world', 'message', { jsonrpc: '2.0', method, params });
  const call = (method, params, result, [caller, callee] = ['agent', 'world']) => {
    log(caller, 'message', { jsonrpc: '2.0', id: ++id, method, params });
    log(callee, 'message', { jsonrpc: '2.0', id, result });
  };
  const status = (state, more) => ({
    action_id: `a-${totals.actions}`,
    state,
    ts_mono_ns,
    ...more,
    status_seq: ++status_seq,
  });
  const ping =
    (...ends) =>
    () =>
      call(
        'ping',
        { origin_ns: ts_mono_ns },
        { origin_ns: ts_mono_ns, receive_ns: ts_mono_ns, transmit_ns: ts_mono_ns },
        ends,
      );
  const progress = (share) => () => notify('action.status', status('executing', { progress: share }));
  const latency = { count: FRAME_HZ, p50: 418_065, p95: 740_440, max: 859_233 };
  const afterFrame = {
    0() {
      const pose = { frame: 'world', p_m: [Math.sin(++totals.actions), 0.25, 0.4], q: [0, 0, 0, 1] };
      const submit = {
        action_id: `a-${totals.actions}`,
        type: 'go_to',
        params: { pose },
        basis_ts_mono_ns: ts_mono_ns,
      };
      call('action.submit', submit, status('accepted', { received_ts_mono_ns: ts_mono_ns }));
    },
    1: progress(0),
    10: ping('agent', 'world'),
    20: progress(0.2),
    40: progress(0.4),
    60: progress(0.6),
    65: ping('world', 'agent'),
    80: progress(0.8),
    90: progress(0.9),
    100: () => notify('action.status', status('completed')),
    105: () =>
      notify('session.telemetry', {
        window_ms: 1000,
        observation_latency_ns: latency,
        channels: { 1: latency },
      }),
  };
  const flush = () => {
    totals.bytes += writeSync(file, `${lines.join('\n')}\n`);
    totals.lines += lines.length;
    lines = [];
  };

  const ready = { ...readyOf(channels, { isAgent: true }), session_token: '[redacted:sha256:5b1c09e2]' };
  log(
    'world',
    'header',
    { manifest: manifestOf(channels), session_id: ready.session_id },
    { class: numbers > 0 ? 'replay_bundle' : 'audit_record' },
  );
  call('initialize', HELLO, manifestOf(channels));
  call('session.open', openingOf(channels, { embodiment: 'cart' }), ready);
  const logFrame = (channel_id, seq) => {
    const q_rad = Array.from(
      { length: numbers },
      (_, at) => Math.round(1e6 * Math.sin(seq / 97 + at + channel_id)) / 1e6,
    );
    const payload = numbers > 0 ? JSON.stringify({ q_rad }) : String(seq);
    const held = {
      ...(numbers > 0 && { payload_b64: btoa(payload) }),
      payload_sha256: hash('sha256', payload),
    };
    log('world', 'frame', { channel_id, seq, ts_mono_ns, flags: 1, method: 'obs.frame', ...held });
  };
  for (let step = 0; totals.bytes < bytes && totals.actions < actions;) {
    for (let frame = 0; frame < FRAME_HZ; frame++) {
      ts_mono_ns = Math.round((++step * 1e9) / FRAME_HZ);
      if (frame % frameEvery === 0) {
        totals.frames += 1;
        for (let channel = 1; channel <= channelCount; channel++) logFrame(channel, totals.frames);
      }
      afterFrame[frame]?.();
    }
    flush();
  }
  call('session.close', undefined, {});
  flush();
  closeSync(file);
  return totals;
}
