import { createContext, use, useLayoutEffect } from 'react';
import { END_OF_BURST, KEYFRAME, RESYNC, type Frame } from '#shared/awp/frames.ts';
import { formatBytes } from '#shared/base/format.ts';
import { HexView } from './HexView.tsx';
import { Note, type Tone } from './messages.tsx';
import { useSize } from './use-size.ts';

const WIDE_PX = 560;

export const DELTA_REASON =
  'This frame is a delta, and AWP defines no encoding for deltas. Only keyframes can be decoded.';

/** Called when a viewer falls back to bytes, and its result when that is over. */
export const UndecodedContext = createContext<(() => () => void) | undefined>(undefined);

export function FrameHeaderLine({ frame }: { frame: Frame }) {
  const { channel_id, seq, ts_mono_ns, tick, ts_sim_ns, ts_send_ns, flags, payload, vendor = [] } = frame;
  const numbers = Object.entries({ channel_id, seq, ts_mono_ns, tick, ts_sim_ns, ts_send_ns });
  const parts = [
    ...numbers.flatMap(([name, value]) => (value === undefined ? [] : [`${name} ${value}`])),
    flags & KEYFRAME ? 'keyframe' : 'delta',
    flags & RESYNC && 'resync',
    flags & END_OF_BURST && 'end of burst',
    ...vendor.map(({ type, value }) => `extension 0x${type.toString(16)} (${value.length} B)`),
    formatBytes(payload.length),
  ];
  return (
    <p className="mono muted" style={{ padding: '4px 8px' }}>
      {parts.filter(Boolean).join(' · ')}
    </p>
  );
}

/** A frame that cannot be shown as anything else: why not, its header and its bytes. */
export function FrameBytes({ frame, reason, tone }: { frame: Frame; reason?: string; tone?: Tone }) {
  const [ref, { width }] = useSize();
  const onUndecoded = use(UndecodedContext);
  useLayoutEffect(() => onUndecoded?.(), [onUndecoded]);
  return (
    <div className="panel" ref={ref}>
      {reason && (
        <div style={{ padding: '8px 8px 0' }}>
          <Note tone={tone}>{reason}</Note>
        </div>
      )}
      <FrameHeaderLine frame={frame} />
      <HexView bytes={frame.payload} rowBytes={width >= WIDE_PX ? 16 : 8} />
    </div>
  );
}
