import { readFlags, type Frame } from '#shared/awp/frames.ts';
import type { InlineFrame } from '#shared/awp/schemas/session.ts';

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
