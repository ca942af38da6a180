import type { LatencyStats } from './schemas/common.ts';

/** Samples as `obs.report` and `session.telemetry` state them. There must be at least one. */
export function latencyStats(samplesNs: number[]): LatencyStats {
  const sorted = Float64Array.from(samplesNs).sort();
  const rank = (share: number) => Math.max(0, Math.round(sorted[Math.ceil(share * sorted.length) - 1] ?? 0));
  return { count: sorted.length, p50: rank(0.5), p95: rank(0.95), max: rank(1) };
}
