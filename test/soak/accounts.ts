// Sets the world's own account of a session beside the studio's recording of it.
import { hash } from 'node:crypto';
import { createReadStream, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { decodeRecord } from '#main/recording/entry-codec.ts';
import { RESYNC } from '#shared/awp/frames.ts';
import { readMcap } from '../support/mcap.ts';

const keyOf = ({ channel_id, seq }, sha256) => `${channel_id} ${seq} ${sha256}`;

async function readRecording(archive) {
  const keys = new Set();
  let sessionId;
  for (const name of readdirSync(archive).sort()) {
    for (const { topic, data } of (await readMcap(join(archive, name))).messages) {
      const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
      if (topic.startsWith('channels/')) {
        const { frame } = decodeRecord({ encoding: 'awp-studio.frame', timeNs: 0, bytes });
        keys.add(keyOf(frame, hash('sha256', frame.payload)));
      } else {
        sessionId ??= JSON.parse(JSON.parse(bytes).text ?? '{}').result?.session_id;
      }
    }
  }
  return { keys, sessionId };
}

export async function compareAccounts(auditDir, archive) {
  const { keys, sessionId } = await readRecording(archive);
  const account = { sent: 0, missing: 0, longestSilenceMs: 0, resumes: 0, grantedHz: 0, seconds: 0 };
  const streamed = new Set();
  let firstNs, pingedNs;
  for await (const line of createInterface(createReadStream(join(auditDir, `${sessionId}.jsonl`)))) {
    const { kind, direction, ts_mono_ns, body } = JSON.parse(line);
    if (kind === 'frame') {
      if (body.flags & RESYNC) streamed.add(body.channel_id);
      const isRecorded = keys.has(keyOf(body, body.payload_sha256));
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
