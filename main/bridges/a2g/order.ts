import { NS_PER_MS } from '#shared/awp/units.ts';
import { formatNumber } from '#shared/base/format.ts';
import type { OrderKind } from '#shared/awp/game-extension.ts';
import { ActionFailure, type RunningAction, type StepReport } from '../../awp/host/world.ts';
import { legalIn, own } from './game-manifest.ts';
import type { AskedEntity, Request } from './messages.ts';
import type { GameEntity } from './population.ts';

type Cause = 'not_legal' | 'entity_gone' | 'voided' | 'blocked' | 'expired' | 'no_report';

export const failure = (cause: Cause, detail: string) => new ActionFailure(`x-awpstudio.${cause}`, detail);

/** A game reports a decision once it has the next answer, which an upstream service may hold up. */
const REPORT_PATIENCE_MS = 8000;

interface Given {
  decisionId: string;
  atNs: number;
  ttlNs: number;
  /** When the game asked again or dropped the entity, either of which ends a decision. */
  overNs?: number;
  outcome?: string;
}

const describeOutcome = (outcome: Request<'report'>['outcome'] = {}) =>
  Object.entries(outcome)
    .map(([key, value]) => `${key} ${typeof value === 'number' ? formatNumber(value) : String(value)}`)
    .join(', ');

/** An AWP action from the ask at which it starts: the decisions that it has become, and how they ended. */
export class Order implements RunningAction {
  readonly entity: GameEntity;
  readonly kind: OrderKind;
  readonly steps: RunningAction['steps'] = {
    next: () => this.#next(),
    return: () => {
      this.#isWithdrawn = true;
      return { done: true, value: undefined };
    },
  };

  readonly #holds: boolean;
  readonly #nowNs: () => number;
  /** The newest of its decisions. */
  #given?: Given;
  #count = 0;
  #isWithdrawn = false;
  /** Why a held order is given no more. */
  #lapse?: string;
  #failure?: ActionFailure;

  constructor(entity: GameEntity, kind: OrderKind, holds: boolean, nowNs: () => number) {
    this.entity = entity;
    this.kind = kind;
    this.#holds = holds;
    this.#nowNs = nowNs;
  }

  /** Whether the next answer for its entity carries it. */
  get isToBeGiven(): boolean {
    return !this.#isWithdrawn && !this.#failure && !this.#lapse && (this.#holds || !this.#given);
  }

  get isOver(): boolean {
    return this.#isWithdrawn && this.isSettled();
  }

  /** Whether the game has let go of it. Nothing can be pushed to a game, so a cancel waits for this. */
  isSettled(): boolean {
    const given = this.#given;
    if (!given || this.#failure) return true;
    return (
      given.overNs !== undefined || given.outcome !== undefined || this.#nowNs() > given.atNs + given.ttlNs
    );
  }

  noteAsk(legal: AskedEntity['legal_actions']): void {
    if (this.#given) this.#given.overNs ??= this.#nowNs();
    if (!legalIn(legal, this.kind.slot).includes(this.kind.action)) this.#lapse ??= 'it was no longer legal';
  }

  noteGone(): void {
    this.#lapse ??= `${this.entity.id} left the game`;
    if (this.#given) this.#given.overNs ??= this.#nowNs();
  }

  give(decisionId: string, ttlMs: number): void {
    this.#count++;
    this.#given = { decisionId, atNs: this.#nowNs(), ttlNs: ttlMs * NS_PER_MS };
  }

  fail(cause: ActionFailure): void {
    const isDone = this.#given?.outcome !== undefined && !this.#holds;
    if (!isDone) this.#failure ??= cause;
  }

  /** Takes the report on any of its decisions. */
  report({ decision_id, status, action, actions, outcome }: Request<'report'>): void {
    const { slot, action: ordered } = this.kind;
    const done = slot === undefined ? action : own(actions, slot);
    if (status === 'blocked') this.fail(failure('blocked', 'The game would not do it.'));
    else if (status === 'expired')
      this.fail(
        failure('expired', 'Its time ran out before the game asked again. It may have run until then.'),
      );
    else if (done !== ordered)
      this.fail(failure('blocked', `The game did ${done ?? 'nothing'} in its place.`));
    else if (this.#given?.decisionId === decision_id) this.#given.outcome = describeOutcome(outcome);
  }

  #next(): IteratorResult<StepReport, string> {
    if (this.#failure) throw this.#failure;
    const given = this.#given;
    if (!given) {
      if (this.#lapse) throw failure('not_legal', `It was never given, since ${this.#lapse}.`);
      return { value: this.#holds ? {} : { progress: 0 } };
    }
    const held = `Held for ${this.#count} ${this.#count === 1 ? 'decision' : 'decisions'}`;
    if (this.isToBeGiven) return { value: { detail: `${held} so far.` } };
    if (given.outcome !== undefined) {
      const summary = this.#holds ? `${held}, until ${this.#lapse ?? ''}.` : 'The game executed it.';
      return { done: true, value: given.outcome ? `${summary} Outcome: ${given.outcome}.` : summary };
    }
    const nowNs = this.#nowNs();
    if (nowNs - (given.overNs ?? nowNs) > REPORT_PATIENCE_MS * NS_PER_MS)
      throw failure('no_report', 'The game was given it, and never said what became of it.');
    const progress = this.#holds ? undefined : Math.min(0.99, (nowNs - given.atNs) / given.ttlNs);
    return { value: { progress, detail: 'The game has it, and reports when it has ended.' } };
  }
}
