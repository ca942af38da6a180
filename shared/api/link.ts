// What a client tells the link, and what the link tells it back beyond the records.
import type { ActionSubmit } from '../awp/schemas/action.ts';
import type { Problem, Violation } from '../base/problem.ts';

export interface WorldAddress {
  url: string;
  /** A PEM file of certificate authorities to trust for `wss://`. */
  caFile?: string;
  /** A PEM file with the client certificate to present. */
  certFile?: string;
  /** A PEM file with its private key. Absent: the key is in `certFile`. */
  keyFile?: string;
  /** The user's consent to send a bearer over `ws://` to another machine. */
  allowCleartextToken?: boolean;
}

export type TlsFiles = Pick<WorldAddress, 'caFile' | 'certFile' | 'keyFile'>;

/** An action as its author states it. The link adds the id and maps the validity onto the session clock. */
export interface ActionIntent extends Omit<ActionSubmit, 'action_id' | 'valid_until_ns'> {
  valid_for_ms?: number;
}

/** How to advance a lockstep world: a number of ticks, until an action ends, or steadily until stopped. */
export type TickPlan = { count: number } | { untilEnded: string } | { rateHz: number };

/** What an unfinished advance lacks (AWP-TIM-003). */
export interface TickWait {
  tick: number;
  /** The world has not answered; under `barrier` that means another session is not ready. */
  awaitsResult: boolean;
  /** Per-tick channels whose frame for this tick has not come. */
  awaitsChannels: string[];
}

/** Lets one other session take an embodiment over (AWP-EMB-003). It is a credential. */
export interface TransferOffer {
  token: string;
  expiresInMs: number;
}

export type LinkPhase =
  | 'connecting'
  /** The manifest has been read and is valid; no session is open. */
  | 'negotiated'
  | 'opening'
  | 'open'
  | 'resuming'
  | 'closing'
  /** Ended at the client's request. */
  | 'closed'
  /** Ended otherwise; `problem` says why. */
  | 'failed';

export interface LinkStatus {
  phase: LinkPhase;
  problem?: Problem;
  /** Present in probe mode, with the faults of the manifest that the link carried on past. */
  probe?: { manifestViolations: Violation[] };
  /** What the session asked for and was not given, a sentence each. */
  shortfalls: string[];
  /** Embodiments that the session opened with and another session has since taken over. */
  transferred?: string[];
  /** The plan that is advancing the world, and what its current advance lacks if that has stalled. */
  ticking?: { plan: TickPlan; stalled?: TickWait };
  /** Snapshots taken on this link. Their tokens stay in the link; `handle` names one. */
  snapshots: { handle: number; tick?: number; takenAt: string }[];
}
