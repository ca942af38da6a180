import type { Entry } from '#shared/records.ts';
import { Journal } from '../link/journal.ts';
import type { ConnectionEvent } from '../link/socket.ts';
import { systemClock } from '../link/timing.ts';
import type { AgentState } from './agent-state.ts';

const MAX_WAITING_ENTRIES = 32;
const MAX_WAIT_MS = 1000;

interface LogOptions {
  id: number;
  carries: 'control' | 'stream';
  /** Without the agent's query, which may hold a credential. */
  url: string;
  parent?: number;
  secrets: string[];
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
  readonly #callOffWait: () => void;

  constructor(options: LogOptions) {
    super((entry) => this.#add(entry));
    this.id = options.id;
    this.#options = options;
    this.#callOffWait = systemClock.after(MAX_WAIT_MS, () => this.#stopWaiting());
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
    const previous = this.agent;
    if (agent === previous) return;
    this.#callOffWait();
    this.agent = agent;
    for (const secret of this.#options.secrets) agent.sink.protect(secret);
    if (agent.sink.record !== previous?.sink.record)
      for (const entry of this.#opening) agent.sink.record(entry);
    previous?.connectionChanged(this.id, false);
    if (this.#options.carries === 'control' && !this.#hasEnded) agent.connectionChanged(this.id, true);
  }

  get #hasEnded(): boolean {
    return this.#opening.some((entry) => entry.kind === 'connection' && /closed|failed/.test(entry.event));
  }

  #add(entry: Entry): void {
    if (this.agent) this.agent.sink.record(entry);
    else if (this.#opening.push(entry) >= MAX_WAITING_ENTRIES) this.#stopWaiting();
  }

  #stopWaiting(): void {
    if (!this.agent) this.assign(this.#options.adopt(this.agentName));
  }
}
