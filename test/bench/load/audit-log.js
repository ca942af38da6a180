import { hash } from 'node:crypto';
import { closeSync, openSync, writeSync } from 'node:fs';
import { HELLO, manifestOf, openingOf, readyOf, signalChannel } from './terms.js';

const FRAME_HZ = 110;

/**
 * A chained audit log of at least `bytes`, in the proportions of an agent's session on awp-sim: each second has
 * 110 frames and 14 messages, among them one action from submission to completion.
 */
export function writeAuditLog(path, bytes) {
  const file = openSync(path, 'w');
  const channels = [signalChannel(FRAME_HZ)];
  const totals = { bytes: 0, lines: 0, frames: 0, actions: 0 };
  let [lines, prev_hash, ts_mono_ns, id, status_seq] = [[], null, 0, 0, 0];
  const log = (direction, kind, body, more = {}) => {
    lines.push(JSON.stringify({ ...more, ts_mono_ns, direction, kind, body, prev_hash }));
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
    { class: 'audit_record' },
  );
  call('initialize', HELLO, manifestOf(channels));
  call('session.open', openingOf(channels, { embodiment: 'cart' }), ready);
  while (totals.bytes < bytes) {
    for (let frame = 0; frame < FRAME_HZ; frame++) {
      const seq = ++totals.frames;
      ts_mono_ns = Math.round((seq * 1e9) / FRAME_HZ);
      const payload_sha256 = hash('sha256', String(seq));
      log('world', 'frame', {
        channel_id: 1,
        seq,
        ts_mono_ns,
        flags: 1,
        method: 'obs.frame',
        payload_sha256,
      });
      afterFrame[frame]?.();
    }
    flush();
  }
  call('session.close', undefined, {});
  flush();
  closeSync(file);
  return totals;
}
