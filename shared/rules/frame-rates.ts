import { RESYNC } from '../awp/frames.ts';
import { error, stateFor, type RuleFamily } from './rule.ts';
import type { ChannelTerms } from './session-terms.ts';

const TOO_FAST = error(
  'AWP-DAT-003',
  'A channel runs faster than granted',
  'Pace it by the rate_hz of the grant, which may be lower than the manifest’s.',
);

const WINDOW_S = 2;
const WINDOW_NS = WINDOW_S * 1e9;
/** Leaves room for jitter, and for the frame that answers a subscription. */
const allowedFrames = (rateHz: number) => Math.floor(rateHz * WINDOW_S * 1.25) + 3;

interface Window {
  capturedNs: number;
  sentNs: number;
  arrivedNs: number;
  frames: number;
  rateHz: number;
}

/** Counts frames in windows that end as soon as any clock says so, since a stall bunches them on the others. */
export const frameRates: RuleFamily = (source) => {
  const windowOf = stateFor<ChannelTerms, Window>(() => ({
    capturedNs: -Infinity,
    sentNs: 0,
    arrivedNs: 0,
    frames: 0,
    rateHz: 0,
  }));

  return {
    frame({ record, side, terms, channel }) {
      const { ts_mono_ns, ts_send_ns = 0, flags } = record.frame;
      if (!channel?.rateHz || terms.mode !== 'streaming' || flags & RESYNC) return;
      const { name, rateHz } = channel;
      const window = windowOf(channel);
      const lastedNs = Math.max(
        Math.abs(ts_mono_ns - window.capturedNs),
        ts_send_ns - window.sentNs,
        record.timeNs - window.arrivedNs,
      );
      if (lastedNs >= WINDOW_NS)
        Object.assign(window, {
          capturedNs: ts_mono_ns,
          sentNs: ts_send_ns,
          arrivedNs: record.timeNs,
          frames: 0,
          rateHz,
        });
      // Frames at the old rate may trail a lower grant.
      window.rateHz = Math.max(window.rateHz, rateHz);
      if (window.frames++ === allowedFrames(window.rateHz) && source.hasMessagesSince(window.arrivedNs))
        source.report(
          record,
          side,
          TOO_FAST,
          `${name} has ${window.frames} frames within ${WINDOW_S} s, and is granted ${window.rateHz} Hz.`,
        );
    },
  };
};
