import { isRunning, isTerminal, isWaiting, type ActionState } from '#shared/awp/tables/lifecycle.ts';
import type { Frame } from '#shared/awp/frames.ts';
import type { ActionSubmit } from '#shared/awp/schemas/action.ts';
import type { PreemptionPolicy } from '#shared/awp/schemas/common.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { HostAction, policyOf, type Change } from './action.ts';
import { RequestError } from './refusal.ts';
import type { HostSession } from './session.ts';

type Candidate = ConstructorParameters<typeof HostAction>[1];

const DEFAULT_MAX_QUEUE = 16;
/** Kept beyond the reconnect window that AWP-ACT-006 asks for, since a person may look later. */
const EXTRA_RETENTION_MS = 60_000;

/** One session's actions: which wait, which run, and which give way (AWP-PRE-001..007). */
export class HostActions {
  readonly #session: HostSession;
  readonly #byId = new Map<string, HostAction>();
  /** In order of admission. May still hold some that have just ended. */
  #open: HostAction[] = [];
  /** With the real time at which each was found ended, oldest first. */
  readonly #ended = new Map<string, number>();

  constructor(session: HostSession) {
    this.#session = session;
  }

  get isIdle(): boolean {
    return this.#unfinished.length === 0;
  }

  get hasWaiting(): boolean {
    return this.#open.some(({ state }) => isWaiting(state));
  }

  find(id: string): HostAction | undefined {
    return this.#byId.get(id);
  }

  /** Why an action may no longer start, if so (AWP-SAF-013). The bounds are advisory in lockstep. */
  staleness({ basis_ts_mono_ns, valid_until_ns = Infinity }: ActionSubmit): string | undefined {
    const { clockNs, isLockstep, world } = this.#session.simulation;
    const { max_basis_age_ms = Infinity } = world.manifest.safety_policy;
    if (isLockstep) return undefined;
    if (clockNs > valid_until_ns) return 'Its validity has run out.';
    const ageMs = (clockNs - (basis_ts_mono_ns ?? clockNs)) / NS_PER_MS;
    return ageMs > max_basis_age_ms
      ? `Its basis is ${Math.round(ageMs)} ms old, and the limit is ${max_basis_age_ms} ms.`
      : undefined;
  }

  /** An action that awaits approval displaces nothing and holds nothing up until it is approved. */
  admit(candidate: Candidate, needsApproval: boolean): HostAction {
    const { submission, type } = candidate;
    const policy = policyOf(submission, type);
    const group = this.#groupOf(candidate);
    if (policy === 'reject' && group.length > 0)
      throw new RequestError('AWP_BUSY', 'Another action of its group is running or waiting.');
    const { max_queue = DEFAULT_MAX_QUEUE } = type;
    const queued = group.filter(({ state }) => state === 'queued' || state === 'pending_approval');
    if ((policy === 'queue' || needsApproval) && queued.length >= max_queue)
      throw new RequestError('AWP_QUEUE_FULL', `${queued.length} actions of its group are already waiting.`);

    this.#session.noteActivity();
    const state = needsApproval ? 'pending_approval' : this.#makeRoom(policy, group);
    const action = new HostAction(this.#session, candidate, state);
    this.#byId.set(submission.action_id, action);
    this.#open.push(action);
    return action;
  }

  approve(action: HostAction): void {
    if (this.#rejectIfStale(action)) return;
    const others = this.#groupOf(action).filter((other) => other !== action);
    action.move({ state: this.#makeRoom(action.policy, others) });
    this.#open = [...this.#open.filter((other) => other !== action), action];
  }

  /** Starts what is ready, before the steps of one advance (AWP-TIM-010). */
  begin(): void {
    for (const action of this.#open) {
      if (!this.#session.simulation.isLockstep && !isTerminal(action.state)) action.enforceLimits();
      if (action.state !== 'queued' && action.state !== 'accepted') continue;
      if (action.state === 'accepted' && !action.checkDue()) continue;
      const group = this.#groupOf(action);
      const running = group.find(({ state }) => isRunning(state));
      if (action.state === 'queued') {
        if (running || group.some(({ state }) => state === 'accepted') || this.#rejectIfStale(action))
          continue;
        action.move({ state: 'accepted' });
        if (!action.checkDue()) continue;
      }
      if ((running && !running.isReplaceable) || this.#rejectIfStale(action)) continue;
      running?.move({ state: 'preempted' });
      action.start();
    }
  }

  resume(): void {
    for (const action of this.#open) action.resume();
  }

  conclude(): void {
    for (const action of this.#open) if (isRunning(action.state)) action.conclude();
    this.#forgetEnded();
  }

  command(channel: string, frame: Frame): void {
    for (const action of this.#open) if (action.type.command_channel === channel) action.command(frame);
  }

  /** Running actions go through `cancelling`. */
  cancelAll(reason: string): void {
    for (const action of this.#unfinished) action.cancel(reason);
  }

  /** Stops the embodiment dead, where an abort cannot take the steps that it needs. */
  finishAborts(): void {
    const { grants, simulation } = this.#session;
    if (grants.embodiment !== undefined) simulation.halt(grants.embodiment);
    for (const action of this.#unfinished) action.finishAbort();
  }

  /** Ends everything at once, waiting actions first, so that the last status of a motion finds nothing behind it. */
  endAll(running: Change, waitingReason: string): void {
    for (const action of this.#unfinished) if (isWaiting(action.state)) action.cancel(waitingReason);
    for (const action of this.#unfinished) {
      // `cancelling` has no edge to `preempted`, so there the abort ends as it would have.
      if (action.state === 'cancelling' && running.state === 'preempted') action.finishAbort();
      else action.move(running);
    }
  }

  get #unfinished(): HostAction[] {
    return this.#open.filter(({ state }) => !isTerminal(state));
  }

  #groupOf({ type: { concurrency_group }, intent }: Candidate): HostAction[] {
    const { world } = this.#session.simulation;
    const lane = world.laneOf?.(intent);
    return this.#unfinished.filter(
      (other) =>
        other.intent.embodiment === intent.embodiment &&
        other.type.concurrency_group === concurrency_group &&
        world.laneOf?.(other.intent) === lane,
    );
  }

  #makeRoom(policy: PreemptionPolicy, group: HostAction[]): ActionState {
    if (policy === 'queue' || policy === 'reject')
      return group.some(({ state }) => state !== 'pending_approval') ? 'queued' : 'accepted';
    for (const action of group) if (isWaiting(action.state)) action.cancel('superseded');
    return 'accepted';
  }

  #rejectIfStale(action: HostAction): boolean {
    const detail = this.staleness(action.submission);
    if (detail !== undefined) action.move({ state: 'rejected', reason: 'stale_intent', detail });
    return detail !== undefined;
  }

  #forgetEnded(): void {
    const { nowNs, reconnectWindowMs } = this.#session.settings;
    for (const { state, submission } of this.#open)
      if (isTerminal(state)) this.#ended.set(submission.action_id, nowNs());
    this.#open = this.#unfinished;
    for (const [id, endedNs] of this.#ended) {
      if (nowNs() - endedNs < (reconnectWindowMs + EXTRA_RETENTION_MS) * NS_PER_MS) break;
      this.#ended.delete(id);
      this.#byId.delete(id);
    }
  }
}
