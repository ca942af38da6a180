import type { Params } from '#shared/awp/methods.ts';
import { RequestError } from './refusal.ts';
import type { HostSession } from './session.ts';

interface Call {
  advancesLeft: number;
  answer: (tick: number) => void;
  refuse: (refusal: RequestError) => void;
}

const MOST_ADVANCES_PER_CALL = 10_000;
/** Lockstep drops no frame, so the world waits for a caller that reads slower than it renders. */
const CONGESTED_BYTES = 1 << 20;

/** The pending `world.tick` calls. The world advances while every bound session has one (AWP-TIM-014). */
export class Barrier {
  readonly #calls = new Map<HostSession, Call>();

  enter(
    session: HostSession,
    { expected_tick, count = 1 }: Params<'world.tick'>,
    call: Omit<Call, 'advancesLeft'>,
  ) {
    const { tick } = session.simulation;
    if (session.grants.embodiment === undefined)
      throw new RequestError('AWP_TICK_NOT_AUTHORIZED', 'An observer cannot advance the world.');
    if (this.#calls.has(session))
      throw new RequestError('AWP_BUSY', 'This session already has a tick pending.');
    if (expected_tick !== tick) throw new RequestError('AWP_TICK_MISMATCH', 'Nothing advanced.', { tick });
    if (count > MOST_ADVANCES_PER_CALL)
      throw new RequestError('Invalid params', `The count is at most ${MOST_ADVANCES_PER_CALL}.`);
    this.#calls.set(session, { ...call, advancesLeft: count });
  }

  /** With no refusal the call vanishes unanswered, as it does with its connection. */
  withdraw(session: HostSession, refusal?: RequestError): void {
    if (refusal) this.#calls.get(session)?.refuse(refusal);
    this.#calls.delete(session);
  }

  isOpen(sessions: HostSession[]): boolean {
    const isReady = (session: HostSession) =>
      session.grants.embodiment === undefined ||
      (this.#calls.has(session) && session.channels.bufferedBytes < CONGESTED_BYTES);
    return this.#calls.size > 0 && sessions.every(isReady);
  }

  /** How many advances in a row every caller has asked for. */
  get advancesLeft(): number {
    return Math.min(...[...this.#calls.values()].map((call) => call.advancesLeft));
  }

  /** Call after an advance's frames and statuses have been sent (AWP-TIM-003). */
  release(tick: number): void {
    for (const [session, call] of this.#calls) {
      if (--call.advancesLeft > 0) continue;
      this.#calls.delete(session);
      call.answer(tick);
    }
  }
}
