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
