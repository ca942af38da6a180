import type { ActionIntent } from '#shared/api/link.ts';
import { ERRORS } from '#shared/awp/errors.ts';
import { explainReason, isTerminal } from '#shared/awp/tables/lifecycle.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import type { StopCause } from '#shared/data/drive-events.ts';
import type { Transition } from '../../awp/link/actions.ts';
import type { LinkEvent } from '../../awp/link/controls.ts';
import { Disconnected, Refusal } from '../../awp/link/failures.ts';
import type { DriveContext } from './driver.ts';

const CAUSE_OF_REASON = new Map<unknown, StopCause>([
  ['e_stop', 'e-stop'],
  ['safe_state', 'safe-state'],
  ['connection_lost', 'safe-state'],
  ['transferred', 'transferred'],
  ['world_reset', 'world-reset'],
  ['session_closed', 'session-ended'],
  ['cancelled_by_agent', 'operator'],
  ['superseded', 'preempted'],
]);

const CAUSE_OF_LOSS = {
  stream: 'stream-lost',
  control: 'control-lost',
  lease: 'window-lost',
  session: 'session-ended',
} as const;
const CAUSE_OF_EVENT = new Map<string, StopCause>([
  ['e_stop_engaged', 'e-stop'],
  ['safe_state_entered', 'safe-state'],
  ['embodiment_transferred', 'transferred'],
  ['world_resetting', 'world-reset'],
  ['world_shutdown', 'session-ended'],
]);

/** The stop that news from the link calls for, if any. */
export function causeOfNews(news: LinkEvent): StopCause | undefined {
  if (news.kind === 'lost') return CAUSE_OF_LOSS[news.what];
  return news.kind === 'event' ? CAUSE_OF_EVENT.get(news.event) : undefined;
}

export function causeOfEnding({ state, reason }: Transition): [StopCause, Problem?] {
  const cause = CAUSE_OF_REASON.get(reason);
  if (cause) return [cause];
  if (state === 'preempted') return ['preempted'];
  // The result of a cancel gives no reason.
  if (state === 'cancelling' && reason === undefined) return ['operator'];
  const code = typeof reason === 'string' ? reason : undefined;
  return [
    'action-ended',
    { kind: 'refused', title: `The action ended as ${state}`, code, detail: code && explainReason(code) },
  ];
}

export function causeOfRefusal(error: unknown): [StopCause, Problem?] {
  if (error instanceof Disconnected) return ['control-lost'];
  const isEStop = error instanceof Refusal && error.error.code === ERRORS.AWP_ESTOP_ACTIVE.code;
  return [isEStop ? 'e-stop' : 'action-ended', toProblem(error)];
}

type Context = Pick<DriveContext, 'controls' | 'grounds' | 'onProblem'>;

/** The unfinished actions of one part of a drive, from before they are sent, so that none escapes a cancel. */
export class OwnActions {
  readonly #context: Context;
  readonly #open = new Set<string>();
  readonly #unwatch: () => void;

  /** `onTransition` hears nothing of an action that has been cancelled from here. */
  constructor(context: Context, onTransition: (transition: Transition) => void) {
    this.#context = context;
    this.#unwatch = context.controls.watch((news) => {
      if (news.kind !== 'action' || !this.#open.has(news.action_id)) return;
      if (isTerminal(news.state)) this.#open.delete(news.action_id);
      onTransition(news);
    });
  }

  get isIdle(): boolean {
    return this.#open.size === 0;
  }

  async submit(intent: ActionIntent): Promise<void> {
    let own = '';
    try {
      await this.#context.controls.submit(
        { ...this.#context.grounds(), ...intent },
        { onId: (id) => this.#open.add((own = id)) },
      );
    } catch (error) {
      // After any other failure the action may be running all the same.
      if (error instanceof Refusal || toProblem(error).kind === 'invalid-input') this.#open.delete(own);
      throw error;
    }
  }

  /** Newest first, so that cancelling one does not start the next. */
  cancelAll(): void {
    const { controls, onProblem } = this.#context;
    const ids = [...this.#open].reverse();
    this.#open.clear();
    for (const id of ids)
      controls.cancel(id).catch((error: unknown) => {
        // The others mean that there is no such action, or no session, any more.
        if (error instanceof Refusal) onProblem(error.problem);
      });
  }

  end({ cancels = true } = {}): void {
    this.#unwatch();
    if (cancels) this.cancelAll();
  }
}
