import { explainReason, isTerminal } from '#shared/awp/tables/lifecycle.ts';
import { clamp } from '#shared/base/clamp.ts';
import { declined, type Problem } from '#shared/base/problem.ts';
import type { Transition } from '../../awp/link/actions.ts';
import { shorten } from './fit.ts';
import type { LiveAction } from './shapes.ts';

const REMEMBERED = 1000;
/** A sound lifecycle has at most seven states; a faulty world's could grow for ever. */
const MAX_STATES = 16;
export const DETAIL_CHARACTERS = 1000;

/** A tap cancels in the agent's name, and an assistant that took that for its own doing would send it again. */
const STOPPED_BY_OTHERS =
  'You did not cancel it. A person who is watching may have stopped you, so ask the user before you send it again.';

const textOf = (value: unknown) =>
  typeof value === 'string' ? shorten(value, DETAIL_CHARACTERS) : undefined;

/** Puts a session's actions in words for the assistant. It follows the link and not the store, which a full disk can stop. */
export class ActionLog {
  readonly #actions = new Map<string, { action: LiveAction; isCancelAsked?: true }>();

  /** Oldest first. */
  get all(): LiveAction[] {
    return [...this.#actions.values()].map(({ action }) => action);
  }

  get unfinished(): LiveAction[] {
    return this.all.filter(({ finished }) => !finished);
  }

  get(id: string): LiveAction {
    const known = this.#actions.get(id);
    if (known) return known.action;
    throw declined('This session has no such action', { advice: 'action_status lists those that it has.' });
  }

  add(action_id: string, type: string): void {
    const action: LiveAction = {
      action_id,
      type,
      state: 'submitted',
      finished: false,
      states: ['submitted'],
    };
    this.#actions.set(action_id, { action });
    const oldest = this.#actions.size > REMEMBERED && this.all.find(({ finished }) => finished);
    if (oldest) this.#actions.delete(oldest.action_id);
  }

  noteCancel(id: string): void {
    const known = this.#actions.get(id);
    if (known) known.isCancelAsked = true;
  }

  apply({ action_id, state, progress, clamped, ...words }: Transition): void {
    const known = this.#actions.get(action_id);
    if (!known) return;
    const reason = textOf(words.reason);
    const isStopped = reason === 'cancelled_by_agent' && !known.isCancelAsked;
    const reported = typeof progress === 'number' ? clamp(progress, 0, 1) : known.action.progress;
    this.#change(action_id, {
      state,
      finished: isTerminal(state),
      progress: state === 'completed' ? 1 : reported,
      reason,
      explanation: isStopped ? STOPPED_BY_OTHERS : reason && explainReason(reason),
      detail: textOf(words.detail),
      clamped: clamped === true || known.action.clamped,
    });
  }

  /** Ends an action of which the world will say no more. */
  end(id: string, state: 'rejected' | 'unknown', { title, code, detail }: Problem): void {
    this.#change(id, {
      state,
      finished: true,
      reason: code,
      explanation: `${title}.`,
      detail: textOf(detail),
    });
  }

  #change(id: string, change: Partial<LiveAction> & Pick<LiveAction, 'state'>): void {
    const known = this.#actions.get(id);
    if (!known || known.action.finished) return;
    const { state, states } = known.action;
    const history = state === change.state ? states : [...states, change.state].slice(-MAX_STATES);
    known.action = { ...known.action, ...change, states: history };
  }
}
