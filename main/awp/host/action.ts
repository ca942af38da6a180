import { isRunning, isTerminal, type ActionState } from '#shared/awp/tables/lifecycle.ts';
import { preemptionPolicies } from '#shared/awp/manifest.ts';
import type { Frame } from '#shared/awp/frames.ts';
import type { ActionStatus, ActionSubmit } from '#shared/awp/schemas/action.ts';
import type { PreemptionPolicy } from '#shared/awp/schemas/common.ts';
import type { ActionType } from '#shared/awp/schemas/manifest.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { messageOf } from '#shared/base/problem.ts';
import type { HostSession } from './session.ts';
import { ActionFailure, type RunningAction, type Intent, type StepReport } from './world.ts';

export type Change = Pick<ActionStatus, 'state' | 'reason' | 'detail'>;
export type Via = 'notification' | 'result';

const PROGRESS_PERIOD_NS = 200 * NS_PER_MS;
const ABORTED_STATES: ActionState[] = ['failed', 'preempted', 'cancelled'];

/** One admitted action, from its first status to its last (AWP-LIF-001). */
export class HostAction {
  readonly submission: ActionSubmit;
  readonly type: ActionType;
  readonly intent: Intent;
  readonly receivedNs: number;
  /** The standing approval that admitted it. */
  approvalId?: string;
  status: ActionStatus;

  readonly #session: HostSession;
  #activity?: RunningAction;
  /** Outlives the activity, since it is asked after an abort. */
  #isSettled?: () => boolean;
  #lastStep: StepReport = {};
  #stream?: ActionStatus['stream'];
  #commandedNs = 0;
  #lastCommandSeq = -1;
  /** How it will end. Its activity is over by then, and an abort waits for the embodiment to settle. */
  #ending?: { change: Change; abortedNs?: number };

  constructor(
    session: HostSession,
    {
      submission,
      type,
      intent,
      receivedNs,
    }: Pick<HostAction, 'submission' | 'type' | 'intent' | 'receivedNs'>,
    state: ActionState,
  ) {
    this.#session = session;
    this.submission = submission;
    this.type = type;
    this.intent = intent;
    this.receivedNs = receivedNs;
    this.status = session.report({ action_id: submission.action_id, state }, 'result');
  }

  get state(): ActionState {
    return this.status.state;
  }

  get policy(): PreemptionPolicy {
    return policyOf(this.submission, this.type);
  }

  /** An abort runs to its end (AWP-LIF-008), and so does a step that the activity has committed to. */
  get isReplaceable(): boolean {
    return !this.#ending && !this.#lastStep.committed;
  }

  move(change: Change, via: Via = 'notification'): void {
    const { progress } = this.#lastStep;
    const wasAborted = isRunning(this.state) && ABORTED_STATES.includes(change.state);
    // A cancel must name a fraction even if none is known (AWP-LIF-005).
    const abortedAt = change.state === 'cancelled' ? (progress ?? 0) : progress;
    if (isTerminal(change.state)) this.#abandon();
    const fields = {
      action_id: this.submission.action_id,
      ...change,
      progress: change.state === 'completed' ? 1 : change.state === 'executing' ? progress : undefined,
      aborted_at_progress: wasAborted ? abortedAt : undefined,
      stream: this.#stream && { ...this.#stream },
    };
    this.status = this.#session.report(fields, via);
  }

  start(): void {
    const { world } = this.#session.simulation;
    if (this.type.duration === 'extended' && (world.hasProgress?.(this.intent) ?? true))
      this.#lastStep = { progress: 0 };
    if (this.type.duration === 'streaming')
      this.#stream = { frames_applied: 0, last_seq: 0, clamped_count: 0 };
    this.#commandedNs = this.#clockNs;
    this.#session.leaveSafeState();
    this.move({ state: 'executing' });
    this.#contain(() => {
      this.#activity = world.start(this.intent);
      this.#isSettled = this.#activity.isSettled?.bind(this.#activity);
    });
  }

  /** Whether the world will take it now. One that it will never take is rejected. */
  checkDue(): boolean {
    try {
      return this.#session.simulation.world.isDue?.(this.intent) ?? true;
    } catch (error) {
      if (!(error instanceof ActionFailure)) throw error;
      this.move({ state: 'rejected', reason: error.reason, detail: error.message });
      return false;
    }
  }

  /** Lets the activity command the coming step. */
  resume(): void {
    this.#contain(() => {
      const next = this.#activity?.steps.next();
      if (!next) return;
      if (!next.done) this.#lastStep = next.value;
      else if (typeof next.value === 'string') this.#endWith({ state: 'completed', detail: next.value });
      else this.#endWith({ state: 'completed' });
    });
  }

  command({ seq, payload }: Frame): void {
    const [activity, stream] = [this.#activity, this.#stream];
    if (!activity || !stream || seq <= this.#lastCommandSeq) return; // AWP-CMD-003, AWP-CMD-007
    this.#lastCommandSeq = seq;
    this.#contain(() => {
      const outcome = activity.command?.(payload) ?? 'dropped';
      if (outcome !== 'applied') stream.clamped_count++;
      if (outcome === 'dropped') return;
      stream.frames_applied++;
      stream.last_seq = seq;
      this.#commandedNs = this.#clockNs;
    });
  }

  /** A later cause is a stronger one: close and reset follow a cancel, which follows a deadline (AWP-LIF-008). */
  cancel(reason: string, via: Via = 'notification'): void {
    if (!isRunning(this.state)) {
      this.move({ state: 'cancelled', reason }, via);
      return;
    }
    this.#abort({ state: 'cancelled', reason });
    if (this.state === 'executing') this.move({ state: 'cancelling', reason }, via);
  }

  /** Applies the deadline (AWP-ACT-004, AWP-ACT-008) and the command watchdog (AWP-CMD-005). */
  enforceLimits(): void {
    if (this.#ending) return;
    const deadlineMs = Math.min(
      this.submission.deadline_ms ?? Infinity,
      this.type.max_duration_ms ?? Infinity,
    );
    if (this.#hasElapsed(this.receivedNs, deadlineMs)) {
      if (isRunning(this.state)) this.#abort({ state: 'failed', reason: 'deadline_exceeded' });
      else this.move({ state: 'rejected', reason: 'deadline_exceeded' });
    } else if (this.#stream && this.#hasElapsed(this.#commandedNs, this.type.watchdog_ms)) {
      this.#abort({ state: 'failed', reason: 'watchdog' });
    }
  }

  /** Reports what the steps since the last call came to. */
  conclude(): void {
    const { world, isLockstep } = this.#session.simulation;
    if (!this.#ending) {
      const isDue = isLockstep || this.#clockNs - this.status.ts_mono_ns >= PROGRESS_PERIOD_NS;
      if (isDue) this.move({ state: 'executing', detail: this.#lastStep.detail });
      return;
    }
    const { change, abortedNs } = this.#ending;
    if (abortedNs === undefined || (this.#isSettled?.() ?? world.isSettled(this.intent.embodiment))) {
      this.move(change);
    } else if (this.#hasElapsed(abortedNs, this.type.max_abort_ms)) {
      // Only `cancelling` has an edge for this reason (AWP-LIF-010).
      this.move(this.state === 'cancelling' ? { state: 'failed', reason: 'abort_failed' } : change);
      this.#session.simulation.halt(this.intent.embodiment);
      this.#session.enterSafeState();
    }
  }

  /** Ends an abort without waiting for it; the caller has halted the embodiment. */
  finishAbort(): void {
    if (this.#ending) this.move(this.#ending.change);
  }

  get #clockNs(): number {
    return this.#session.simulation.clockNs;
  }

  #hasElapsed(sinceNs: number, limitMs = Infinity): boolean {
    return this.#clockNs - sinceNs > limitMs * NS_PER_MS;
  }

  #abort(change: Change): void {
    this.#endWith(change, this.#ending?.abortedNs ?? this.#clockNs);
  }

  #endWith(change: Change, abortedNs?: number): void {
    this.#abandon();
    this.#ending = { change, abortedNs };
  }

  #abandon(): void {
    const activity = this.#activity;
    this.#activity = undefined;
    try {
      activity?.steps.return?.();
    } catch (error) {
      this.#session.settings.onError(error);
    }
  }

  #contain(work: () => unknown): void {
    try {
      work();
    } catch (error) {
      const isExpected = error instanceof ActionFailure;
      if (!isExpected) this.#session.settings.onError(error);
      // The failure alone is not enough (AWP-ENV-003).
      else if (error.reason === 'envelope')
        this.#session.announce('envelope_violation', { embodiment: this.intent.embodiment });
      this.#abort({
        state: 'failed',
        reason: isExpected ? error.reason : 'world_error',
        detail: messageOf(error),
      });
    }
  }
}

export const policyOf = ({ preempt }: ActionSubmit, type: ActionType): PreemptionPolicy =>
  preempt ?? preemptionPolicies(type)[0] ?? 'reject';
