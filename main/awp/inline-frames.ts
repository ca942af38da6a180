import { readFlags, type Frame } from '#shared/awp/frames.ts';
import { readMessage, type RpcMessage } from '#shared/awp/json-rpc.ts';
import type { InlineFrame } from '#shared/awp/schemas/session.ts';
import { conforms } from '#shared/awp/validation.ts';
import { valueAt } from '#shared/base/json.ts';
import { LIMITS } from '#shared/base/limits.ts';
import { messageOf } from '#shared/base/problem.ts';

const PAYLOAD_KEY = '"payload_b64"';
const LONGEST_SEPARATOR = 64;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

/** Throws a `FrameError` on flags that make the frame malformed. */
export function fromInline({
  channel_id,
  seq,
  ts_mono_ns,
  flags,
  tick,
  ts_sim_ns,
  ts_send_ns,
  payload_b64,
}: InlineFrame): Frame {
  const payload = Buffer.from(payload_b64, 'base64');
  return { channel_id, seq, ts_mono_ns, flags: readFlags(flags), tick, ts_sim_ns, ts_send_ns, payload };
}

export function toInline(frame: Frame): InlineFrame {
  const { channel_id, seq, ts_mono_ns, flags, tick, ts_sim_ns, ts_send_ns, payload } = frame;
  const payload_b64 = Buffer.from(payload.buffer, payload.byteOffset, payload.length).toString('base64');
  return { channel_id, seq, ts_mono_ns, flags, tick, ts_sim_ns, ts_send_ns, payload_b64 };
}

/** The frame in an `obs.frame` or a `cmd.frame`; nothing if the message is not a well-formed one of that method. */
export function readInlineFrame(
  message: RpcMessage,
  method: 'obs.frame' | 'cmd.frame' = 'obs.frame',
): { frame: Frame } | { malformed: string } | undefined {
  if (message.type !== 'notification' || message.method !== method) return undefined;
  if (!conforms('frame-inline', message.params)) return undefined;
  try {
    return { frame: fromInline(message.params) };
  } catch (error) {
    return { malformed: messageOf(error) };
  }
}

/** A large `obs.frame` as its payload and the message with an empty one; nothing if it is any other message. */
export function splitInlineFrame(bytes: Buffer): { envelope: string; payload: Buffer } | undefined {
  const keyAt = bytes.indexOf(PAYLOAD_KEY);
  const keyEnd = keyAt + PAYLOAD_KEY.length;
  const separator = /^\s*:\s*"/.exec(bytes.toString('latin1', keyEnd, keyEnd + LONGEST_SEPARATOR));
  if (keyAt < 0 || !separator) return undefined;
  const start = keyEnd + separator[0].length;
  const end = bytes.indexOf('"', start);
  if (end < 0 || bytes.length - (end - start) > LIMITS.nonFrameBytes) return undefined;

  const envelope = bytes.toString('utf8', 0, start) + bytes.toString('utf8', end);
  const message = readMessage(envelope);
  if (message.type !== 'notification' || message.method !== 'obs.frame') return undefined;
  if (valueAt(message.params, ['payload_b64']) !== '') return undefined;
  const base64 = unescaped(bytes.toString('latin1', start, end));
  return base64 !== undefined && BASE64.test(base64)
    ? { envelope, payload: Buffer.from(base64, 'base64') }
    : undefined;
}

/** Some encoders write `/` as `\/`, or `+` as `\u002b`. */
function unescaped(text: string): string | undefined {
  try {
    return text.includes('\\') ? (JSON.parse(`"${text}"`) as string) : text;
  } catch {
    return undefined;
  }
}
