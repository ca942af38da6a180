import { uptime } from 'node:os';

/** Less than this cannot be told from rounding, since some systems give their uptime in whole seconds. */
const LEAST_SLEEP_MS = 1100;

/** The machine's clocks, in milliseconds. Its uptime counts sleep, which its monotonic clock on Linux does not. */
type Clocks = Record<'awakeMs' | 'uptimeMs' | 'wallMs', () => number>;

export function clockThatCountsSleep(clocks: Clocks): () => number {
  const readUptimeLeadMs = () => clocks.uptimeMs() - clocks.awakeMs();
  let wallLeadMs = clocks.wallMs() - clocks.awakeMs();
  let uptimeLeadMs = readUptimeLeadMs();
  let sleptMs = 0;
  return () => {
    const awakeMs = clocks.awakeMs();
    const leadMs = clocks.wallMs() - awakeMs;
    // The uptime is slow to read, and a sleep always shows on the wall clock too.
    if (Math.abs(leadMs - wallLeadMs) > LEAST_SLEEP_MS) {
      wallLeadMs = leadMs;
      const gainedMs = readUptimeLeadMs() - uptimeLeadMs;
      if (gainedMs > LEAST_SLEEP_MS) {
        sleptMs += gainedMs;
        uptimeLeadMs += gainedMs;
      }
    }
    return Math.round((awakeMs + sleptMs) * 1e6);
  };
}

/**
 * The agent clock (AWP-CLK-006): monotonic nanoseconds since this process started. Sleep counts, or a lease and
 * a gamepad's last sample would still be fresh on waking. Setting the wall clock does not.
 */
export const nowNs = clockThatCountsSleep({
  awakeMs: () => performance.now(),
  uptimeMs: () => uptime() * 1000,
  wallMs: () => Date.now(),
});

/** How far the wall clock is ahead of `nowNs`. `Date.now` has only whole milliseconds, so it is read anew only once that has been set, or has drifted. */
let wallAheadMs = performance.timeOrigin;

export function wallMs(): number {
  const clockMs = nowNs() / 1e6;
  const aheadMs = Date.now() + 0.5 - clockMs;
  // If this thread was held up between the two readings, they tell nothing.
  if (Math.abs(aheadMs - wallAheadMs) > 1 && nowNs() / 1e6 - clockMs < 0.2) wallAheadMs = aheadMs;
  return clockMs + wallAheadMs;
}

/** What `nowNs` was at a time of the wall clock, by the last `wallMs`. */
export const clockNsAt = (atWallMs: number) => Math.round((atWallMs - wallAheadMs) * 1e6);
