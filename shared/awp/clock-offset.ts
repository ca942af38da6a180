import type { PingResult } from './schemas/session.ts';

export interface ClockSample {
  rttNs: number;
  /** Session clock = agent clock + offset. */
  offsetNs: number;
}

const WINDOW_SAMPLES = 8;

/** One ping exchange (AWP-CLK-007); `arrivedNs` is the agent clock when the pong came in. */
export function clockSample(
  { origin_ns, receive_ns, transmit_ns }: PingResult,
  arrivedNs: number,
): ClockSample {
  return {
    rttNs: Math.max(0, arrivedNs - origin_ns - (transmit_ns - receive_ns)),
    offsetNs: Math.round((receive_ns - origin_ns) / 2 + (transmit_ns - arrivedNs) / 2),
  };
}

/** The estimate of AWP-CLK-008: the exchange with the lowest round trip among the last eight. */
export class ClockOffset {
  best: ClockSample | undefined;
  private samples: ClockSample[] = [];

  add(sample: ClockSample): void {
    this.samples = [...this.samples, sample].slice(-WINDOW_SAMPLES);
    this.best = this.samples.reduce((best, other) => (best.rttNs < other.rttNs ? best : other));
  }

  get sampleCount(): number {
    return this.samples.length;
  }
}
