import { latencyStats } from '#shared/awp/latency.ts';
import type { Notice } from '#shared/awp/methods.ts';
import type { LatencyStats } from '#shared/awp/schemas/common.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';

type Quantity = Exclude<keyof Notice<'session.telemetry'>, 'window_ms' | 'channels'>;

/** Under a second, so that a late timer still keeps the 1 Hz of AWP-TIM-006. */
const WINDOW_NS = 800 * NS_PER_MS;

class Samples<Key extends string | number> {
  readonly #byKey = new Map<Key, number[]>();

  add(key: Key, sample: number): void {
    const samples = this.#byKey.get(key);
    if (samples) samples.push(sample);
    else this.#byKey.set(key, [sample]);
  }

  drain(): Record<string, LatencyStats> {
    const stats = [...this.#byKey].map(([key, samples]) => [key, latencyStats(samples)] as const);
    this.#byKey.clear();
    return Object.fromEntries(stats);
  }
}

/** The latencies of one streaming session, a window at a time. */
export class Telemetry {
  readonly #quantities = new Samples<Quantity>();
  readonly #channels = new Samples<number>();
  #windowStartNs: number;

  constructor(clockNs: number) {
    this.#windowStartNs = clockNs;
  }

  add(quantity: Quantity, latencyNs: number): void {
    this.#quantities.add(quantity, latencyNs);
  }

  addFrame(channelId: number, latencyNs: number): void {
    this.#quantities.add('observation_latency_ns', latencyNs);
    this.#channels.add(channelId, latencyNs);
  }

  /** The report of a window that has ended, if one has. */
  takeReport(clockNs: number): Notice<'session.telemetry'> | undefined {
    const windowNs = clockNs - this.#windowStartNs;
    if (windowNs < WINDOW_NS) return undefined;
    this.#windowStartNs = clockNs;
    const window_ms = Math.round(windowNs / NS_PER_MS);
    return { window_ms, ...this.#quantities.drain(), channels: this.#channels.drain() };
  }
}
