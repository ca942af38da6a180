// What a client tells the tap about one agent, and what the tap tells it back beyond the records.
import { formatCount, formatNumber } from '../base/format.ts';
import type { Problem } from '../base/problem.ts';
import type { WorldAddress } from './link.ts';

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
  /** Of a submission. */
  actionId?: string;
  type?: string;
  /** As JSON, redacted as in the recording, and cut short if they are long. */
  params?: string;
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
  /** Why, if its session was offered streams that would bypass the tap, and was not told of them. */
  withheldStreams?: string[];
}

export const DEFAULT_TAP_PORT = 8740;
/** Not OTLP's own 4318, where it would take what other programs send to their collector. */
export const DEFAULT_OTLP_PORT = 8741;

export interface TapRequest {
  world: WorldAddress;
  /** Absent: the default port, or a free one if that is taken. */
  port?: number;
}

/** A server as MCP hosts list them in their settings. */
export interface McpServerEntry {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

export interface TapInfo {
  id: string;
  /** What an agent dials in place of the world's address. */
  url: string;
  /** Where it receives OpenTelemetry, and the last thing that went wrong with that. */
  otlpUrl?: string;
  otlpProblem?: Problem;
  worldUrl: string;
  isListening: boolean;
  /** Each agent that connects starts with a breakpoint on every submission. */
  holdsNewAgents?: boolean;
  /** It carries the bundled agent, which ends with the studio in any case. */
  isDemo: boolean;
  /** Starts the MCP bridge on this tap. It holds no token. */
  mcp?: McpServerEntry;
}

/** What a window may do to a tapped agent. */
export type Intervention =
  | { kind: 'breakpoints'; breakpoints: Breakpoint[] }
  | { kind: 'release' | 'refuse'; handle: number }
  | { kind: 'faults'; change: Partial<Faults> }
  | { kind: 'silence'; whose: Silence }
  /** `clear` removes the breakpoints and the faults. What is held stays held, and a stop stays in force. */
  | { kind: 'step' | 'cut-streams' | 'cut-control' | 'stop' | 'release-stop' | 'clear' };

/** What an agent with OpenTelemetry needs in its environment. */
export const otlpLine = (url: string) => `OTEL_EXPORTER_OTLP_ENDPOINT=${url}`;

export const agentName = ({ id, name }: TappedAgentStatus) => name ?? `Unnamed agent ${id}`;

export function agentWithEmbodiments(agent: TappedAgentStatus): string {
  const held = agent.session?.state === 'open' ? agent.session.embodiments : [];
  return held.length > 0 ? `${agentName(agent)} (${held.join(', ')})` : agentName(agent);
}

export const CUT_OFF_CONSEQUENCE =
  'Their sessions are not closed, so what they started goes on until the world’s watchdog stops it.';

/** A phrase for each intervention that is in force. */
export function interventionsOn(agent: TappedAgentStatus): string[] {
  const { isStopped, held, breakpoints, faults, silence } = agent;
  return [
    isStopped && 'stopped',
    held.length > 0 && `${formatCount(held.length, 'request')} held`,
    breakpoints.length > 0 && formatCount(breakpoints.length, 'breakpoint'),
    faults.delayMs > 0 && `${faults.delayMs} ms delay`,
    faults.jitterMs > 0 && `${faults.jitterMs} ms jitter`,
    faults.dropShare > 0 && `${formatNumber(faults.dropShare * 100)}% of frames dropped`,
    silence !== undefined && `${silence === 'both' ? 'both sides' : silence} silenced`,
  ].filter((phrase) => phrase !== false);
}
