import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { exportSource } from '#main/exports/export-source.ts';
import { summarizeFile } from '#main/formats/file-summary.ts';
import { openFile } from '#main/formats/open-file.ts';
import { createAnswers } from '#main/store/queries/answers.ts';
import { scratchFolder } from './processes.ts';
import { smallManifest, smallReady } from './small-world.ts';

const NEVER = new AbortController().signal;

export function fileWith(content, name = 'log.jsonl') {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** Reads a recording or a log to its end, in this thread. */
export async function readWhole(path) {
  const reading = openFile(path, scratchFolder());
  const { source } = reading;
  onTestFinished(() => source.store.close());
  await reading.read({ signal: NEVER, isFinal: true, onProgress() {} });
  const answers = createAnswers(source);
  return {
    source,
    info: summarizeFile(reading),
    query(name, args = {}, atNs = source.endNs) {
      for (;;) {
        const answer = answers[name](args, atNs);
        if (answer?.isComplete !== false) return answer;
      }
    },
    async export(format, { markers = [], signal = NEVER, ...request } = {}) {
      const { path = join(scratchFolder(), 'out') } = request;
      const subject = {
        source,
        markers,
        evidenceId: reading.evidenceId,
        paths: reading.paths,
        file: reading.status,
      };
      return { path, notes: await exportSource(subject, { format, path, ...request }, signal, () => {}) };
    },
  };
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

/** The records of a short audit log: three frames, and one action that completes. */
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
  ];
}

export const asLog = (lines) => fileWith(`${lines.join('\n')}\n`);
