import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { AuditLog } from './audit-log.ts';

export interface HostSettings {
  /** Monotonic real time. It governs connections in both time models, and the world in streaming. */
  nowNs: () => number;
  heartbeatMs: number;
  reconnectWindowMs: number;
  openAuditLog?: (sessionId: string) => AuditLog;
  /** Told of each internal error that the host contained. */
  onError: (error: unknown) => void;
}

const HEARTBEAT_MS = 5000;
const RECONNECT_WINDOW_MS = 30_000;

/** A session must be resumable for as long as the watchdog waits (AWP-SAF-003). */
export const defaultTimings = ({ safety_policy }: Pick<WorldManifest, 'safety_policy'>) => ({
  heartbeatMs: HEARTBEAT_MS,
  reconnectWindowMs: Math.max(RECONNECT_WINDOW_MS, safety_policy.safe_state?.watchdog_ms ?? 0),
});
