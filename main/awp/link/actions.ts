import { randomInt } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { type Lifecycle, reduceAction, reported, SUBMITTED } from '#shared/awp/action-reducer.ts';
import { isTerminal, type ActionState, type TerminalState } from '#shared/awp/tables/lifecycle.ts';
import type { ActionSubmit } from '#shared/awp/schemas/action.ts';
import { conforms } from '#shared/awp/validation.ts';
import { valueAt } from '#shared/base/json.ts';
import { declined, ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import { deferred, type Deferred } from '../../system/waiting.ts';
import type { SendRequest } from './control-connection.ts';
import { Disconnected, Refusal } from './failures.ts';
import type { StatusSequence } from './status-sequence.ts';

const REMEMBERED_ENDINGS = 10_000;
/** Of their reasons and details. It is more than any one message holds. */
const REMEMBERED_CHARACTERS = 16 * 2 ** 20;
const ID_PREFIX_LENGTH = 5;

export interface ActionEnding {
  state: TerminalState;
  reason?: string;
  detail?: string;
}

export interface Transition {
  action_id: string;
  state: ActionState;
  status_seq: number;
  reason?: unknown;
  detail?: unknown;
  progress?: unknown;
  clamped?: unknown;
  stream?: unknown;
}

type OnTransition = (transition: Transition, submission: ActionSubmit) => void;

export interface SubmitOptions {
  /** Gets the id before anything is sent, so that the action can be cancelled from the start. */
  onId?: (id: string) => void;
  /** If it returns a pause, the refused submission is sent again after it, under the same id (AWP-ACT-010). */
  pauseAfter?: (refusal: Refusal) => Promise<unknown> | undefined;
}

interface Action extends Pick<SubmitOptions, 'pauseAfter'> {
  submission: ActionSubmit;
  lifecycle: Lifecycle;
  /** How far its delivery has come. `in-doubt`: the connection ended before the answer, so only the replay can tell. */
  stage: 'sent' | 'paused' | 'in-doubt' | 'admitted';
  admission: Deferred<void>;
  ending: Deferred<ActionEnding>;
  cancel?: { isSent: boolean; overtakes: boolean; delivery: Deferred<void> };
}

const cancelledUnsent = () => declined('The action was cancelled before it reached the world');

/** A session's actions: each runs at most once, and each cancel is delivered, across any resume. */
export class Actions {
  readonly #sequence: StatusSequence;
  readonly #onTransition: OnTransition | undefined;
  readonly #live = new Map<string, Action>();
  readonly #endings = new LRUCache<string, ActionEnding>({
    max: REMEMBERED_ENDINGS,
    maxSize: REMEMBERED_CHARACTERS,
    sizeCalculation: ({ reason = '', detail = '' }) => 1 + reason.length + detail.length,
  });
  readonly #idPrefix = randomInt(36 ** (ID_PREFIX_LENGTH - 1), 36 ** ID_PREFIX_LENGTH).toString(36);
  #submitted = 0;
  #request: SendRequest | undefined;

  constructor(sequence: StatusSequence, onTransition?: OnTransition) {
    this.#sequence = sequence;
    this.#onTransition = onTransition;
  }

  /** Resolves with the action's id once the world has admitted it. */
  async submit(
    content: Omit<ActionSubmit, 'action_id'>,
    { onId, pauseAfter }: SubmitOptions = {},
  ): Promise<string> {
    const action_id = `${this.#idPrefix}-${++this.#submitted}`;
    // A resend must be identical (AWP-ACT-009), whatever the caller does with its object meanwhile.
    const submission = { action_id, ...structuredClone(content) };
    const action: Action = {
      submission,
      pauseAfter,
      lifecycle: SUBMITTED,
      stage: 'sent',
      admission: deferred(),
      ending: deferred(),
    };
    this.#live.set(action_id, action);
    onId?.(action_id);
    void this.#send(action);
    await action.admission.promise;
    return action_id;
  }

  /** Keeps up with a message that was sent raw, so that what it starts is cancelled like any other action. */
  follow(method: string, params: unknown, answer: Promise<unknown> | undefined): void {
    const action_id = valueAt(params, ['action_id']);
    if (typeof action_id !== 'string') return;
    let action: Action | undefined;
    if (method === 'action.submit' && !this.#live.has(action_id) && !this.#endings.has(action_id)) {
      // Counted as admitted from the start, it is never sent again.
      const submission = { action_id, type: '', params: {} };
      action = {
        submission,
        lifecycle: SUBMITTED,
        stage: 'admitted',
        admission: deferred(),
        ending: deferred(),
      };
      this.#live.set(action_id, action);
    }
    answer?.then(
      (result) => {
        if (conforms('action-cancel-result', result)) this.#applyResult(result);
      },
      (error: unknown) => {
        if (action && error instanceof Refusal) this.#drop(action, error);
      },
    );
  }

  hasEnded(id: string): boolean {
    return !this.#find(id);
  }

  async ended(id: string): Promise<ActionEnding> {
    return this.#endings.get(id) ?? this.#require(id).ending.promise;
  }

  /**
   * Resolves once the world has the cancel, or there is nothing left to cancel. One that `overtakes` leaves without
   * waiting for the submission's answer, and again after it if the world did not know the action yet.
   */
  async cancel(id: string, { overtakes = false } = {}): Promise<void> {
    const action = this.#find(id);
    if (!action) return;
    if (action.stage === 'paused') {
      this.#drop(action, cancelledUnsent());
      return;
    }
    const { delivery } = (action.cancel ??= { isSent: false, overtakes, delivery: deferred() });
    void this.#sendCancel(action);
    return delivery.promise;
  }

  /** Newest first, so that cancelling a running action does not start one that is queued behind it. */
  async cancelAll(): Promise<void> {
    await Promise.all([...this.#live.keys()].reverse().map((id) => this.cancel(id)));
  }

  /** Takes a transition from a notification or a result. It is passed on only if it changes an unfinished action. */
  apply(transition: Transition): void {
    const action = this.#live.get(transition.action_id);
    if (!action) return;
    action.stage = 'admitted';
    action.admission.resolve();
    const next = reduceAction(action.lifecycle, reported(transition));
    action.lifecycle = next ?? action.lifecycle;
    const { state } = action.lifecycle;
    if (isTerminal(state)) this.#end(action, state, transition);
    else void this.#sendCancel(action);
    if (next) this.#onTransition?.(transition, action.submission);
  }

  #end(action: Action, state: TerminalState, { action_id, reason, detail }: Transition): void {
    const ending = {
      state,
      ...(typeof reason === 'string' && { reason }),
      ...(typeof detail === 'string' && { detail }),
    };
    this.#live.delete(action_id);
    this.#endings.set(action_id, ending);
    action.ending.resolve(ending);
    action.cancel?.delivery.resolve();
  }

  /** Cancels that could not be delivered leave before anything else does. */
  attach(request: SendRequest): void {
    this.#request = request;
    for (const action of [...this.#live.values()].reverse()) void this.#sendCancel(action);
  }

  detach(): void {
    this.#request = undefined;
  }

  /** Call it when the replay is over: a submission that is still in doubt never reached the world (AWP-AGT-007). */
  resendUnconfirmed(): void {
    for (const action of this.#live.values()) {
      if (action.stage !== 'in-doubt') continue;
      if (action.cancel) this.#drop(action, cancelledUnsent());
      else void this.#send(action);
    }
  }

  /** The session is over, and nothing more will be heard of any action. */
  abandon(problem: Problem): void {
    const error = new ProblemError(problem);
    for (const action of this.#live.values()) {
      action.cancel?.delivery.reject(error);
      action.admission.reject(error);
      action.ending.reject(error);
    }
  }

  /** Nothing for an action that has ended. */
  #find(id: string): Action | undefined {
    return this.#endings.has(id) ? undefined : this.#require(id);
  }

  #require(id: string): Action {
    const action = this.#live.get(id);
    if (!action) throw declined(`This session has no action “${id}”`);
    return action;
  }

  #drop(action: Action, error: unknown): void {
    this.#live.delete(action.submission.action_id);
    action.admission.reject(error);
    action.ending.reject(error);
    action.cancel?.delivery.resolve();
  }

  #applyResult(result: Transition): void {
    this.#sequence.accept(result.status_seq);
    this.apply(result);
  }

  async #send(action: Action): Promise<void> {
    action.stage = this.#request ? 'sent' : 'in-doubt';
    if (!this.#request) return;
    try {
      this.#applyResult(await this.#request('action.submit', action.submission));
    } catch (error) {
      const pause = error instanceof Refusal && !action.cancel ? action.pauseAfter?.(error) : undefined;
      if (pause) {
        action.stage = 'paused';
        await pause;
        if (this.#live.has(action.submission.action_id)) await this.#send(action);
      } else if (error instanceof Disconnected) {
        if (action.stage === 'sent') action.stage = 'in-doubt';
      } else if (error instanceof Refusal || toProblem(error).kind === 'invalid-input') {
        this.#drop(action, error); // No action exists (AWP-ACT-010).
      } else {
        // An answer that cannot be read may still mean that it runs, so it stays cancellable.
        action.stage = 'admitted';
        action.admission.reject(error);
        void this.#sendCancel(action);
      }
    }
  }

  async #sendCancel(action: Action): Promise<void> {
    const { cancel, submission, stage } = action;
    const isEarly = stage === 'sent' && cancel?.overtakes;
    if (!cancel || cancel.isSent || (stage !== 'admitted' && !isEarly) || !this.#request) return;
    cancel.isSent = true;
    try {
      const result = await this.#request('action.cancel', { action_id: submission.action_id });
      // The result need not name the reason for a transition that this cancel caused.
      const reason = result.state === 'cancelled' ? 'cancelled_by_agent' : undefined;
      this.#applyResult({ reason, ...result });
      cancel.delivery.resolve();
    } catch (error) {
      cancel.isSent = false;
      if (error instanceof Disconnected) return;
      if (isEarly) {
        cancel.overtakes = false;
        return this.#sendCancel(action);
      }
      action.cancel = undefined;
      cancel.delivery.reject(error);
    }
  }
}
