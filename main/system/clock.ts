import { uptime } from 'node:os';

/** Less than this cannot be told from rounding, since some systems give their uptime in whole seconds. */
const LEAST_SLEEP_MS = 1100;

/** How far the machine's uptime, which counts its sleep, is ahead of the monotonic clock, which on Linux does not. */
const readUptimeLeadMs = () => uptime() * 1000 - performance.now();

let wallLeadMs = Date.now() - performance.now();
let uptimeLeadMs = readUptimeLeadMs();
let sleptMs = 0;

/**
 * The agent clock (AWP-CLK-006): monotonic nanoseconds since this process started. Sleep counts, or a lease and
 * a gamepad's last sample would still be fresh on waking. Setting the wall clock does not.
 */
export function nowNs(): number {
  const awakeMs = performance.now();
  const leadMs = Date.now() - awakeMs;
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
}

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
