import { LRUCache } from 'lru-cache';
import { textAt } from '#shared/base/json.ts';
import { actionIdsOf } from '#shared/data/span.ts';
import type { Received } from './read-request.ts';

const RECENT_STAYS = 8;
const THINKING_AHEAD_MS = 30_000;
const REMEMBERED = { stays: 1000, actions: 20_000, traces: 20_000 };

/** One agent's one session on a tap, on the wall clock. */
export interface Stay<Agent> {
  agent: Agent;
  name: string | undefined;
  sessionId: string;
  fromMs: number;
  /** Infinity while it lasts. */
  toMs: number;
}

const distanceMs = (stay: Stay<unknown>, { startMs, endMs }: Received) =>
  Math.max(0, stay.fromMs - endMs, startMs - stay.toMs);

/** Says whose a span is, as far as that can be known. */
export class Attribution<Agent> {
  readonly #stays: Stay<Agent>[] = [];
  readonly #submitters = new LRUCache<string, Stay<Agent>[]>({ max: REMEMBERED.actions });
  /** `null` for a trace that spans of two sessions share. */
  readonly #traces = new LRUCache<string, { stay: Stay<Agent> | null }>({ max: REMEMBERED.traces });

  get stays(): readonly Stay<Agent>[] {
    return this.#stays;
  }

  /** Call it whenever an agent's session may have changed. */
  follow(agent: Agent, name: string | undefined, sessionId: string, isOpen: boolean, nowMs: number): void {
    const last = this.#lastOf(agent);
    const isNew = last?.sessionId !== sessionId || (isOpen && last.toMs < Infinity);
    if (last && (isNew || !isOpen)) last.toMs = Math.min(last.toMs, nowMs);
    if (isNew) this.#stays.push({ agent, name, sessionId, fromMs: nowMs, toMs: isOpen ? Infinity : nowMs });
    const oldest =
      this.#stays.length > REMEMBERED.stays ? this.#stays.findIndex(({ toMs }) => toMs < Infinity) : -1;
    if (oldest >= 0) this.#stays.splice(oldest, 1);
  }

  noteSubmit(agent: Agent, actionId: string): void {
    const [stay, known = []] = [this.#lastOf(agent), this.#submitters.get(actionId)];
    if (stay && !known.includes(stay)) this.#submitters.set(actionId, [...known.slice(-15), stay]);
  }

  /** Call it for all of a batch before `candidatesFor`, since one span of a trace may speak for the others. */
  learnFrom(received: Received): void {
    const { traceId } = received.span;
    const {
      stays: [stay, another],
      isDeclared,
    } = this.#byOwnWord(received);
    if (traceId === undefined || !isDeclared || !stay || another) return;
    const known = this.#traces.get(traceId);
    this.#traces.set(traceId, { stay: !known || known.stay === stay ? stay : null });
  }

  /** One, if it is known. None, while there has been no session that it could be of. */
  candidatesFor(received: Received): Stay<Agent>[] {
    const { stays, isDeclared } = this.#byOwnWord(received);
    const ofTrace = this.#traces.get(received.span.traceId ?? '')?.stay;
    return ofTrace && !(isDeclared && stays.length < 2) ? [ofTrace] : stays;
  }

  #lastOf(agent: Agent): Stay<Agent> | undefined {
    return this.#stays.findLast((stay) => stay.agent === agent);
  }

  /** The sessions that fit its session's id, or else its agent's name, its time and its action's id. */
  #byOwnWord(received: Received): { stays: Stay<Agent>[]; isDeclared: boolean } {
    const { span, sessionId } = received;
    let isDeclared = sessionId !== undefined;
    let stays = this.#stays.filter((stay) => !isDeclared || stay.sessionId === sessionId);
    const narrow = (fits: (stay: Stay<Agent>) => boolean) => {
      const fitting = stays.filter(fits);
      if (fitting.length > 0) stays = fitting;
      return fitting.length > 0;
    };
    const names = [textAt(span.attributes, 'gen_ai.agent.name'), span.service];
    isDeclared = narrow(({ name }) => name !== undefined && names.includes(name)) || isDeclared;
    // An agent also thinks before its session: beside one that is running, or between two, when any of the last few may have.
    const untilMs = Math.max(
      ...stays.filter((stay) => distanceMs(stay, received) === 0).map(({ toMs }) => toMs),
    );
    const isAround = (stay: Stay<Agent>) =>
      stay.toMs >= received.startMs && stay.fromMs <= Math.min(untilMs, received.endMs + THINKING_AHEAD_MS);
    if (!narrow(isAround)) stays = stays.slice(-RECENT_STAYS);
    const submitters = actionIdsOf(span).flatMap((id) => this.#submitters.get(id) ?? []);
    isDeclared = narrow((stay) => submitters.includes(stay)) || isDeclared;
    return { stays: this.#nearestOfEach(stays, received), isDeclared };
  }

  #nearestOfEach(stays: Stay<Agent>[], received: Received): Stay<Agent>[] {
    const farthestFirst = stays.toSorted((a, b) => distanceMs(b, received) - distanceMs(a, received));
    return [...new Map(farthestFirst.map((stay) => [stay.agent, stay])).values()];
  }
}
