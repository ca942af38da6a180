// What a client tells the tap about one agent, and what the tap tells it back beyond the records.

/** Which requests to hold. Without a `type`, every submission is held. */
export type Breakpoint = { method: 'action.submit'; type?: string } | { method: 'world.tick' };

export interface Faults {
  /** Added to each message, in each direction. */
  delayMs: number;
  /** Up to this much more, at random. Order is kept. */
  jitterMs: number;
  /** The share of `latest-wins` observation frames to drop, from 0 to 1. */
  dropShare: number;
}

export const NO_FAULTS: Faults = { delayMs: 0, jitterMs: 0, dropShare: 0 };

/** Whose messages are lost. */
export type Silence = 'agent' | 'world' | 'both';

export interface HeldRequest {
  /** Names it to `release` and `refuse`. */
  handle: number;
  method: Breakpoint['method'];
  /** Of a submission. Its params are left out, since the manifest may want them redacted. */
  actionId?: string;
  type?: string;
  /** Of a tick: how many advances it asks for. */
  count?: number;
  /** Both times are milliseconds since the epoch. */
  heldAtMs: number;
  /** When the world would begin to refuse it as stale (AWP-SAF-013), if ever. */
  staleAtMs?: number;
}

export interface TappedAgentStatus {
  /** Counts a tap's agents from 1. */
  id: number;
  /** Absent for connections that never sent `initialize`. */
  name?: string;
  /** Whether a control connection of its is open. */
  isConnected: boolean;
  /** Its present or last session. */
  session?: { id: string; state: 'open' | 'suspended' | 'ended'; embodiments: string[] };
  held: HeldRequest[];
  breakpoints: Breakpoint[];
  faults: Faults;
  silence?: Silence;
  isStopped: boolean;
}
