import { useMemo, type ReactNode } from 'react';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { messageOf } from '#shared/base/problem.ts';
import { useFrame } from '../frames.ts';
import { DELTA_REASON, FrameBytes } from '../../ui/FrameBytes.tsx';

interface DecodedFrameProps<Value> {
  channel: Channel;
  intervalMs?: number;
  /** What the payload should be, as in "This frame is not JSON". */
  expected: string;
  decode: (payload: Uint8Array) => Value;
  children: (value: Value) => ReactNode;
}

/** The channel's frame at the cursor: decoded, or else as bytes with the reason. */
export function DecodedFrame<Value>({
  channel,
  intervalMs,
  expected,
  decode,
  children,
}: DecodedFrameProps<Value>) {
  const view = useFrame(channel.id, intervalMs);
  const decoded = useMemo(() => {
    try {
      return view && { value: decode(view.frame.payload) };
    } catch (error) {
      return { fault: `This frame is not ${expected}: ${messageOf(error)}` };
    }
  }, [view, decode, expected]);
  if (!view || !decoded) return null;
  if (view.isDelta) return <FrameBytes frame={view.frame} reason={DELTA_REASON} />;
  if (decoded.fault !== undefined)
    return <FrameBytes frame={view.frame} reason={decoded.fault} tone="fault" />;
  return children(decoded.value);
}
