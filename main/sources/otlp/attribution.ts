import { LRUCache } from 'lru-cache';
import { textAt } from '#shared/base/json.ts';
import { actionIdsOf } from '#shared/data/span.ts';
import type { Received } from './read-request.ts';

const RECENT_PERIODS = 8;
const THINKING_AHEAD_MS = 30_000;
const REMEMBERED = { periods: 1000, actions: 20_000, traces: 20_000 };

/** One agent's one session on a tap, on the wall clock. */
export interface SessionPeriod<Agent> {
  agent: Agent;
  name: string | undefined;
  sessionId: string;
  fromMs: number;
  /** Infinity while it lasts. */
  toMs: number;
}

const distanceMs = (period: SessionPeriod<unknown>, { startMs, endMs }: Received) =>
  Math.max(0, period.fromMs - endMs, startMs - period.toMs);

/** Says whose a span is, as far as that can be known. */
export class Attribution<Agent> {
  readonly #periods: SessionPeriod<Agent>[] = [];
  readonly #submitters = new LRUCache<string, SessionPeriod<Agent>[]>({ max: REMEMBERED.actions });
  /** `null` for a trace that spans of two sessions share. */
  readonly #traces = new LRUCache<string, { period: SessionPeriod<Agent> | null }>({
    max: REMEMBERED.traces,
  });

  get periods(): readonly SessionPeriod<Agent>[] {
    return this.#periods;
  }

  /** Call it whenever an agent's session may have changed. */
  follow(agent: Agent, name: string | undefined, sessionId: string, isOpen: boolean, nowMs: number): void {
    const last = this.#lastOf(agent);
    const isNew = last?.sessionId !== sessionId || (isOpen && last.toMs < Infinity);
    if (last && (isNew || !isOpen)) last.toMs = Math.min(last.toMs, nowMs);
    if (isNew) this.#periods.push({ agent, name, sessionId, fromMs: nowMs, toMs: isOpen ? Infinity : nowMs });
    const oldest =
      this.#periods.length > REMEMBERED.periods ? this.#periods.findIndex(({ toMs }) => toMs < Infinity) : -1;
    if (oldest >= 0) this.#periods.splice(oldest, 1);
  }

  noteSubmit(agent: Agent, actionId: string): void {
    const [period, known = []] = [this.#lastOf(agent), this.#submitters.get(actionId)];
    if (period && !known.includes(period)) this.#submitters.set(actionId, [...known.slice(-15), period]);
  }

  /** Call it for all of a batch before `candidatesFor`, since one span of a trace may speak for the others. */
  learnFrom(received: Received): void {
    const { traceId } = received.span;
    const {
      periods: [period, another],
      isDeclared,
    } = this.#byAttributes(received);
    if (traceId === undefined || !isDeclared || !period || another) return;
    const known = this.#traces.get(traceId);
    this.#traces.set(traceId, { period: !known || known.period === period ? period : null });
  }

  /** One, if it is known. None, while there has been no session that it could be of. */
  candidatesFor(received: Received): SessionPeriod<Agent>[] {
    const { periods, isDeclared } = this.#byAttributes(received);
    const ofTrace = this.#traces.get(received.span.traceId ?? '')?.period;
    return ofTrace && !(isDeclared && periods.length < 2) ? [ofTrace] : periods;
  }

  #lastOf(agent: Agent): SessionPeriod<Agent> | undefined {
    return this.#periods.findLast((period) => period.agent === agent);
  }

  /** The sessions that fit its session's id, or else its agent's name, its time and its action's id. */
  #byAttributes(received: Received): { periods: SessionPeriod<Agent>[]; isDeclared: boolean } {
    const { span, sessionId } = received;
    let isDeclared = sessionId !== undefined;
    let periods = this.#periods.filter((period) => !isDeclared || period.sessionId === sessionId);
    const narrow = (fits: (period: SessionPeriod<Agent>) => boolean) => {
      const fitting = periods.filter(fits);
      if (fitting.length > 0) periods = fitting;
      return fitting.length > 0;
    };
    const names = [textAt(span.attributes, 'gen_ai.agent.name'), span.service];
    isDeclared = narrow(({ name }) => name !== undefined && names.includes(name)) || isDeclared;
    // An agent also thinks before its session: beside one that is running, or between two, when any of the last few may have.
    const untilMs = Math.max(
      ...periods.filter((period) => distanceMs(period, received) === 0).map(({ toMs }) => toMs),
    );
    const isAround = (period: SessionPeriod<Agent>) =>
      period.toMs >= received.startMs &&
      period.fromMs <= Math.min(untilMs, received.endMs + THINKING_AHEAD_MS);
    if (!narrow(isAround)) periods = periods.slice(-RECENT_PERIODS);
    const submitters = actionIdsOf(span).flatMap((id) => this.#submitters.get(id) ?? []);
    isDeclared = narrow((period) => submitters.includes(period)) || isDeclared;
    return { periods: this.#nearestOfEach(periods, received), isDeclared };
  }

  #nearestOfEach(periods: SessionPeriod<Agent>[], received: Received): SessionPeriod<Agent>[] {
    const farthestFirst = periods.toSorted((a, b) => distanceMs(b, received) - distanceMs(a, received));
    return [...new Map(farthestFirst.map((period) => [period.agent, period])).values()];
  }
}
