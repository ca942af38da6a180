// Sets a world's or an agent's own account of a session beside the studio's recording of it.
import { hash } from 'node:crypto';
import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { decodeRecord } from '#main/recording/entry-codec.ts';
import { RESYNC } from '#shared/awp/frames.ts';
import { readMcap } from '../support/mcap.ts';
import { actionKey, frameKey, spanKey } from './keys.js';

async function readRecording(folder) {
  const keys = new Set();
  let sessionId;
  for (const name of readdirSync(folder).sort()) {
    for (const { topic, data } of (await readMcap(join(folder, name))).messages) {
      const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
      if (topic.startsWith('channels/')) {
        const { frame } = decodeRecord({ encoding: 'awp-studio.frame', timeNs: 0, bytes });
        keys.add(frameKey(frame, hash('sha256', frame.payload)));
      } else {
        const { text = '{}', span } = JSON.parse(bytes);
        const { method, params, result } = JSON.parse(text);
        sessionId ??= result?.session_id;
        if (method === 'action.submit') keys.add(actionKey(params));
        if (span) keys.add(spanKey(span));
      }
    }
  }
  return { keys, sessionId };
}

/** `archive` has a folder for each. */
export async function readRecordings(archive) {
  const recordings = [];
  for (const name of readdirSync(archive)) recordings.push(await readRecording(join(archive, name)));
  return recordings;
}

/** How many of an agent's keys are of that kind, and how many of those no recording has. */
export function compareSent(sentKeys, kind, recordings) {
  const sent = sentKeys.filter((key) => key.startsWith(kind));
  const missing = sent.filter((key) => !recordings.some(({ keys }) => keys.has(key)));
  return { sent: sent.length, missing: missing.length };
}

/** Compares the session that a world logged in `auditDir` with whichever of the recordings is of it. */
export async function compareAccounts(auditDir, recordings) {
  const logOf = ({ sessionId }) => join(auditDir, `${sessionId}.jsonl`);
  const recording = recordings.find((each) => existsSync(logOf(each)));
  const account = { sent: 0, missing: 0, longestSilenceMs: 0, resumes: 0, grantedHz: 0, seconds: 0 };
  if (!recording) return account;
  const streamed = new Set();
  let firstNs, pingedNs;
  for await (const line of createInterface(createReadStream(logOf(recording)))) {
    const { kind, direction, ts_mono_ns, body } = JSON.parse(line);
    if (kind === 'frame') {
      if (body.flags & RESYNC) streamed.add(body.channel_id);
      const isRecorded = recording.keys.has(frameKey(body, body.payload_sha256));
      // An agent must drop an inline frame that its new stream has overtaken (AWP-TRN-012).
      if (!isRecorded && !streamed.has(body.channel_id)) continue;
      account.sent++;
      firstNs ??= ts_mono_ns;
      account.seconds = (ts_mono_ns - firstNs) / 1e9;
      if (!isRecorded) account.missing++;
    } else if (direction === 'agent' && ['session.open', 'ping', 'session.close'].includes(body.method)) {
      account.longestSilenceMs = Math.max(
        account.longestSilenceMs,
        (ts_mono_ns - (pingedNs ?? ts_mono_ns)) / 1e6,
      );
      pingedNs = ts_mono_ns;
    } else if (body.method === 'session.resume') {
      account.resumes++;
    } else if (body.result?.granted) {
      account.grantedHz = body.result.granted.channels.reduce((sum, { rate_hz }) => sum + rate_hz, 0);
    }
  }
  return account;
}
