/** Depot's waits and limits. */
export const DEFAULT_TIMINGS = {
  heartbeatMs: 5000,
  reconnectWindowMs: 30_000,
  watchdogMs: 2000,
  commandWatchdogMs: 300,
  approvalTimeoutMs: 120_000,
  /** Above the approval timeout, since a basis is checked again when a person approves (AWP-SAF-013). */
  maxBasisAgeMs: 180_000,
  /** No observation channel is offered faster. */
  maxRateHz: 30,
};

export type Timings = typeof DEFAULT_TIMINGS;
