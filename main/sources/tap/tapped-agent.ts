import {
  interventionsOn,
  type Breakpoint,
  type Faults,
  type Silence,
  type TappedAgentStatus,
} from '#shared/api/tap.ts';
import type { Entry } from '#shared/data/records.ts';

/** Whether it has a connection, a session that may go on, or an intervention that would apply to the next one. */
export function isInUse(status: TappedAgentStatus): boolean {
  const hasSession = status.session !== undefined && status.session.state !== 'ended';
  return status.isConnected || hasSession || interventionsOn(status).length > 0;
}

/** Where one agent's records go. No function may wait or throw. */
export interface AgentSink {
  /** Gets everything unredacted, as the link's `record` does. */
  record: (entry: Entry) => void;
  /** Gets each credential that the agent presents, before any record that a peer could repeat it in. */
  protect: (secret: string, isCertain: boolean) => void;
  /** An entry as `record` would store it. */
  redact: (entry: Entry) => Entry;
  /** A connection that was recorded here has turned out to be another agent's, and is recorded there. */
  handedOver?: () => void;
  /** While a user can still intervene on the agent, the tap does not forget it. */
  isShown?: () => boolean;
}

/** An agent on the tap. Its interventions outlast its connections and sessions. Failures are `ProblemError`s. */
export interface TappedAgent {
  readonly status: TappedAgentStatus;
  /** Replaces the breakpoints. What is held already stays held. */
  setBreakpoints(breakpoints: Breakpoint[]): void;
  release(handle: number): void;
  refuse(handle: number): void;
  /** Releases the oldest held `world.tick`. */
  step(): void;
  setFaults(change: Partial<Faults>): void;
  cutStreams(): void;
  cutControl(): void;
  /** Lasts as long as the present connections, since one with a hole in it cannot be used again. */
  silence(whose: Silence): void;
  /** Resolves once the world has answered each cancel. The stop is in force even if it rejects. */
  stop(): Promise<void>;
  releaseStop(): void;
  /** Mints a transfer token in the agent's name. The agent is not told. */
  requestTransfer(embodiment?: string): Promise<{ token: string; expiresInMs: number }>;
}
