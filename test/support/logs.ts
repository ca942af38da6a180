import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './processes.ts';
import { smallManifest, smallReady } from './small-world.ts';

export function fileWith(content, name = 'log.jsonl') {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** Each record as a line, with the hash of the line before. */
export function chained(records) {
  let previous = null;
  return records.map((record) => {
    const line = JSON.stringify({ ...record, prev_hash: previous });
    previous = hash('sha256', line);
    return line;
  });
}

export const payloadOf = (seq) => Buffer.from(JSON.stringify({ q: seq }));

/** The records of a short audit log: three frames, one action that completes, and the session's close. */
export function smallAudit({ isBundle = false } = {}) {
  const message = (ms, direction, body) => ({
    ts_mono_ns: ms * 1e6,
    direction,
    kind: 'message',
    body: { jsonrpc: '2.0', ...body },
  });
  const frame = (ms, seq) => {
    const payload = isBundle && { payload_b64: payloadOf(seq).toString('base64') };
    const body = {
      channel_id: 1,
      seq,
      ts_mono_ns: ms * 1e6,
      flags: 1,
      ...payload,
      payload_sha256: hash('sha256', payloadOf(seq)),
    };
    return { ts_mono_ns: ms * 1e6, direction: 'world', kind: 'frame', body };
  };
  const status = (ms, state, status_seq) => ({ action_id: 'a', state, status_seq, ts_mono_ns: ms * 1e6 });
  const submit = { action_id: 'a', type: 'wave', params: { times: 2 }, basis_ts_mono_ns: 100e6 };
  return [
    {
      class: isBundle ? 'replay_bundle' : 'audit_record',
      ts_mono_ns: 0,
      direction: 'world',
      kind: 'header',
      body: { manifest: smallManifest(), session_id: 'sess_1' },
    },
    message(0, 'agent', {
      id: 1,
      method: 'session.open',
      params: { mode: 'streaming', embodiment: 'arm_01' },
    }),
    message(0, 'world', { id: 1, result: smallReady({ session_token: '[redacted:sha256:579fc386]' }) }),
    frame(100, 1),
    frame(200, 2),
    message(250, 'agent', { id: 2, method: 'action.submit', params: submit }),
    message(250, 'world', { id: 2, result: { ...status(250, 'accepted', 1), received_ts_mono_ns: 250e6 } }),
    message(260, 'world', { method: 'action.status', params: status(260, 'executing', 2) }),
    frame(300, 3),
    message(400, 'world', { method: 'action.status', params: status(400, 'completed', 3) }),
    message(400, 'agent', { id: 3, method: 'session.close', params: {} }),
    message(400, 'world', { id: 3, result: {} }),
  ];
}

export const asLog = (lines) => fileWith(`${lines.join('\n')}\n`);
