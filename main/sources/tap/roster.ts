import { isDeepStrictEqual } from 'node:util';
import { isSameSecret } from '../../system/secrets.ts';
import { AgentState, type AgentOwner } from './agent-state.ts';

/** One that comes back after more than these have left counts as a new agent. */
const REMEMBERED_DEPARTED = 100;

const isBetweenSessions = ({ session }: AgentState) => !session || session.state === 'ended';

/** Decides which agent a connection belongs to. */
export class Roster {
  readonly agents: AgentState[] = [];
  readonly #owner: AgentOwner;
  #lastId = 0;

  constructor(owner: AgentOwner) {
    this.#owner = owner;
  }

  holderOf(sessionToken: string | undefined): AgentState | undefined {
    return this.agents.find(({ session }) => isSameSecret(sessionToken, session?.token));
  }

  forSessionless(name: string | undefined): AgentState {
    return this.#unclaimed(name)[0] ?? this.#add(name);
  }

  /** An agent that opens a new session for the embodiments of its suspended one has abandoned that one, as after a crash. */
  forNewSession(
    name: string | undefined,
    embodiments: string[],
    present: AgentState | undefined,
  ): AgentState {
    const unclaimed = this.#unclaimed(name);
    const idle = unclaimed.filter(isBetweenSessions);
    if (present?.session && idle.includes(present)) return present;
    return (
      unclaimed.find(({ session }) => session && isDeepStrictEqual(session.embodiments, embodiments)) ??
      idle.find((agent) => agent === present) ??
      idle[0] ??
      this.#add(name)
    );
  }

  #unclaimed(name: string | undefined): AgentState[] {
    return this.agents.filter((agent) => agent.name === name && !agent.control);
  }

  #add(name: string | undefined): AgentState {
    const departed = this.agents.filter(({ isForgettable }) => isForgettable);
    for (const old of departed.slice(0, -REMEMBERED_DEPARTED)) {
      old.end();
      this.agents.splice(this.agents.indexOf(old), 1);
    }
    const agent = new AgentState(++this.#lastId, name, this.#owner);
    this.agents.push(agent);
    return agent;
  }
}
