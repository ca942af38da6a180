import type { Entry } from '#shared/data/records.ts';
import { Journal } from '../../awp/link/journal.ts';
import type { ConnectionEvent } from '../../awp/link/socket.ts';
import { systemClock } from '../../system/timing.ts';
import type { AgentSecret } from './agent-secrets.ts';
import type { AgentState } from './agent-state.ts';

const MAX_WAITING_ENTRIES = 32;
const MAX_WAIT_MS = 1000;

interface LogOptions {
  id: number;
  carries: 'control' | 'stream';
  /** Without the agent's query, which may hold a credential. */
  url: string;
  parent?: number;
  secrets: AgentSecret[];
  /** Finds an agent for a connection that has shown no session in time. */
  adopt: (name: string | undefined) => AgentState;
}

/** One connection's records. The first few wait until it is known whose they are. */
export class ConnectionLog extends Journal {
  readonly id: number;
  agent: AgentState | undefined;
  /** From `initialize`. */
  agentName: string | undefined;
  readonly #options: LogOptions;
  readonly #opening: Entry[] = [];
  readonly #cancelWait: () => void;
  /** Until it asks for a session, the connection may yet prove to be another agent's. */
  #isProvisional = true;

  constructor(options: LogOptions) {
    super((entry) => this.#add(entry));
    this.id = options.id;
    this.#options = options;
    this.#cancelWait = systemClock.after(MAX_WAIT_MS, () => this.#stopWaiting());
  }

  report(event: ConnectionEvent): void {
    const { id, carries, url, parent } = this.#options;
    this.record({ kind: 'connection', connection: id, carries, url, parent, tapped: true, ...event });
    if (event.event !== 'closed' && event.event !== 'failed') return;
    this.#stopWaiting();
    this.agent?.connectionChanged(this.id, false);
  }

  /** A connection that proves to be another agent's brings its opening along, which holds the manifest. */
  assign(agent: AgentState): void {
    this.#isProvisional = false;
    this.#moveTo(agent);
  }

  #moveTo(agent: AgentState): void {
    const previous = this.agent;
    if (agent === previous) return;
    this.#cancelWait();
    this.agent = agent;
    for (const { text, isCertain } of this.#options.secrets) agent.sink.protect(text, isCertain);
    if (agent.sink.record !== previous?.sink.record)
      for (const entry of this.#opening) agent.sink.record(entry);
    previous?.connectionChanged(this.id, false);
    previous?.sink.handedOver?.();
    if (this.#options.carries === 'control' && !this.#hasEnded) agent.connectionChanged(this.id, true);
  }

  get #hasEnded(): boolean {
    return this.#opening.some((entry) => entry.kind === 'connection' && /closed|failed/.test(entry.event));
  }

  #add(entry: Entry): void {
    // Past the first few only the newest is kept, which may be the request for a session.
    if (this.#isProvisional) this.#opening[Math.min(this.#opening.length, MAX_WAITING_ENTRIES)] = entry;
    if (this.agent) this.agent.sink.record(entry);
    else if (this.#opening.length >= MAX_WAITING_ENTRIES) this.#stopWaiting();
  }

  #stopWaiting(): void {
    if (!this.agent) this.#moveTo(this.#options.adopt(this.agentName));
  }
}
