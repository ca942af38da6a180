import { ClockOffset } from '#shared/awp/clock-offset.ts';
import { framesLost, type FrameHeader } from '#shared/awp/frames.ts';
import { latencyStats } from '#shared/awp/latency.ts';
import type { Notice } from '#shared/awp/methods.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { type Clock } from '../../system/timing.ts';

/** How many frames back a basis can be found, for its decision latency. */
const RECENT_FRAMES = 1024;
/** Bounds a window's memory when no report empties it, as while the session is resuming. */
const MAX_SAMPLES = 20_000;

interface LastFrame {
  seq: number;
  connection: number;
  /** NaN for a frame without a send time. */
  transitNs: number;
}

interface Window {
  frames: number;
  gaps: number;
  jitterSumNs: number;
  jitterSamples: number;
  stalenessNs: number[];
}

const statsIfAny = (samplesNs: number[]) => (samplesNs.length > 0 ? latencyStats(samplesNs) : undefined);

/** What a session has received on its channels, for telling duplicates and for `obs.report`. */
export class Reception {
  readonly offset = new ClockOffset();
  readonly #clock: Clock;
  readonly #last = new Map<number, LastFrame>();
  readonly #windows = new Map<number, Window>();
  readonly #recentCapturedNs = new Float64Array(RECENT_FRAMES).fill(NaN);
  readonly #recentReceivedNs = new Float64Array(RECENT_FRAMES);
  #frameCount = 0;
  #decisionsNs: number[] = [];
  #windowStartNs: number;

  constructor(clock: Clock) {
    this.#clock = clock;
    this.#windowStartNs = clock.nowNs();
  }

  /** False for a frame that another connection has overtaken, which is dropped silently (AWP-TRN-012). */
  accept(frame: FrameHeader, connection: number): boolean {
    const { channel_id, seq, ts_mono_ns, ts_send_ns } = frame;
    let last = this.#last.get(channel_id);
    if (last && last.connection !== connection && seq <= last.seq) return false;

    const nowNs = this.#clock.nowNs();
    const slot = this.#frameCount++ % RECENT_FRAMES;
    this.#recentCapturedNs[slot] = ts_mono_ns;
    this.#recentReceivedNs[slot] = nowNs;
    const window = this.#windowOf(channel_id);
    window.frames++;
    window.gaps += framesLost(last?.seq, frame);

    const transitNs = nowNs - (ts_send_ns ?? NaN);
    if (!last) this.#last.set(channel_id, (last = { seq, connection, transitNs: NaN }));
    const jitterNs = Math.abs(transitNs - last.transitNs);
    last.seq = seq;
    last.connection = connection;
    last.transitNs = transitNs;
    if (!Number.isNaN(jitterNs)) {
      window.jitterSumNs += jitterNs;
      window.jitterSamples++;
    }
    const sync = this.offset.best;
    if (sync && ts_send_ns !== undefined && window.stalenessNs.length < MAX_SAMPLES)
      window.stalenessNs.push(nowNs + sync.offsetNs - ts_mono_ns);
    return true;
  }

  /** The world may give an unsubscribed channel's id to another, which counts from its own start. */
  forget(channelId: number): void {
    this.#last.delete(channelId);
    this.#windows.delete(channelId);
  }

  /** Notes that an action based on the frame with this capture time is being sent. */
  decided(basisNs: number): void {
    const receivedNs = this.#recentReceivedNs[this.#recentCapturedNs.indexOf(basisNs)];
    if (receivedNs === undefined || this.#decisionsNs.length >= MAX_SAMPLES) return;
    this.#decisionsNs.push(this.#clock.nowNs() - receivedNs);
  }

  /** Ends the window and describes it (AWP-OBS-007). There is no report before the first clock sample. */
  takeReport(channelIds: number[]): Notice<'obs.report'> | undefined {
    const sync = this.offset.best;
    if (!sync) return undefined;
    const nowNs = this.#clock.nowNs();
    const channels = channelIds.map((id) => {
      const { frames, gaps, jitterSumNs, jitterSamples, stalenessNs } = this.#windowOf(id);
      const jitter_ns = jitterSamples > 0 ? Math.round(jitterSumNs / jitterSamples) : undefined;
      return [id, { frames, gaps, jitter_ns, staleness_ns: statsIfAny(stalenessNs) }] as const;
    });
    const report = {
      window_ms: Math.max(1, Math.round((nowNs - this.#windowStartNs) / NS_PER_MS)),
      sync: { offset_ns: sync.offsetNs, rtt_ns: sync.rttNs, samples: this.offset.sampleCount },
      channels: Object.fromEntries(channels),
      decision_latency_ns: statsIfAny(this.#decisionsNs),
    };
    this.#windows.clear();
    this.#decisionsNs = [];
    this.#windowStartNs = nowNs;
    return report;
  }

  #windowOf(channelId: number): Window {
    let window = this.#windows.get(channelId);
    if (!window) {
      window = { frames: 0, gaps: 0, jitterSumNs: 0, jitterSamples: 0, stalenessNs: [] };
      this.#windows.set(channelId, window);
    }
    return window;
  }
}
