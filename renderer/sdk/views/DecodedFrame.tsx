import { useMemo, type ReactNode } from 'react';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { messageOf } from '#shared/base/problem.ts';
import type { Decoded, Kind } from '#shared/codecs/codec.ts';
import { decoderOf } from '#shared/codecs/registry.ts';
import { useFrame } from '../frames.ts';
import { DELTA_REASON, FrameBytes } from '../../ui/FrameBytes.tsx';

interface DecodedFrameProps<Of extends Kind> {
  channel: Channel;
  intervalMs?: number;
  /** What the payload should be, as in "This frame is not JSON". */
  expected: string;
  kind: Of;
  isExact?: boolean;
  children: (value: Decoded[Of]) => ReactNode;
}

/** The channel's frame at the cursor: decoded, or else as bytes with the reason. */
export function DecodedFrame<Of extends Kind>({
  channel,
  intervalMs,
  expected,
  kind,
  isExact = false,
  children,
}: DecodedFrameProps<Of>) {
  const view = useFrame(channel.id, intervalMs);
  const decoded = useMemo(() => {
    try {
      return view && { value: decoderOf(channel, kind)(view.frame.payload, { isExact }) };
    } catch (error) {
      return { fault: `This frame is not ${expected}: ${messageOf(error)}` };
    }
  }, [view, channel, kind, isExact, expected]);
  if (!view || !decoded) return null;
  if (view.isDelta) return <FrameBytes frame={view.frame} reason={DELTA_REASON} />;
  if (decoded.fault !== undefined)
    return <FrameBytes frame={view.frame} reason={decoded.fault} tone="fault" />;
  return children(decoded.value);
}
