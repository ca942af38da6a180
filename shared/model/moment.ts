import type { AdminOperation, ChannelGrant, TimeModel } from '../awp/schemas/common.ts';
import type { Envelope } from '../awp/schemas/manifest.ts';
import type { FrameTree } from '../awp/schemas/session.ts';
import type { Problem } from '../base/problem.ts';

export interface SessionFacts {
  id: string;
  openedNs: number;
  /** The agent's name for itself. */
  agent?: string;
  /** Set if its world is a shadow, so that nothing that it sent was carried out. */
  isShadow?: true;
  /** The wall time of session clock 0, in RFC 3339, if the world gave it. */
  clockAnchor?: string;
  mode: TimeModel;
  /** Empty for an observer. */
  embodiments: string[];
  /** `lost` is the studio's own word for a session that ended without the world saying so. */
  state: 'ready' | 'active' | 'suspended' | 'closed' | 'lost';
  channels: ChannelGrant[];
  actionTypes: string[];
  envelopes: Envelope[];
  admin: AdminOperation[];
  frameTree?: FrameTree;
  task?: string;
  /** AWP cannot be asked, so this is `unknown` until the world says. */
  eStop: 'unknown' | 'engaged' | 'released';
  /** The embodiments that are in their safe state. */
  inSafeState: string[];
}

export interface Moment {
  /** The cursor as a time. */
  atNs: number;
  /** The cursor on the axis that plots use: capture time, which in lockstep is simulated time. */
  plotNs: number;
  /** When the manifest in force arrived; the cursor to ask for it at. */
  manifestNs?: number;
  session?: SessionFacts;
  /** The session's own clock. */
  sessionNs?: number;
  tick?: number;
  rttNs?: number;
  /** Actions that have not ended. */
  openActions: number;
  /** Why the source is no longer being written to disk. */
  storeProblem?: Problem;
}

export interface EventView {
  timeNs: number;
  event: string;
  detail?: Record<string, unknown>;
}

export interface HealthSecond {
  timeNs: number;
  rttNs?: number;
  offsetNs?: number;
  /** The longest time in which the agent originated nothing, which is what the watchdog counts. */
  quietNs?: number;
  /** The world's own 95th percentiles, by telemetry field. */
  telemetry: Record<string, number>;
  channels: Record<
    string,
    { frames: number; bytes: number; gaps: number; stalenessNs: number; jitterNs: number }
  >;
}
