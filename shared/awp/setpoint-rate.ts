const PREFERRED_PERIOD_MS = 20;

/** Setpoints go no faster than the grant allows, and if it can be done, three times within the action's watchdog. */
export function setpointRate(grantedHz: number | null | undefined, watchdogMs: number) {
  const leastGapMs = 1000 / (grantedHz ?? Infinity);
  return { leastGapMs, periodMs: Math.max(leastGapMs, Math.min(PREFERRED_PERIOD_MS, watchdogMs / 3)) };
}
