import { readFlags, type Frame } from '#shared/awp/frames.ts';
import type { RpcMessage } from '#shared/awp/json-rpc.ts';
import type { InlineFrame } from '#shared/awp/schemas/session.ts';
import { conforms } from '#shared/awp/validation.ts';
import { messageOf } from '#shared/problem.ts';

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

export function toInline({ payload, vendor, ...header }: Frame): InlineFrame {
  const payload_b64 = Buffer.from(payload.buffer, payload.byteOffset, payload.length).toString('base64');
  return { ...header, payload_b64 };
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
