import { type ActionEvent, hasEnded, type Lifecycle, reduceAction, reported } from '../awp/action-reducer.ts';
import type { ActionState } from '../awp/tables/lifecycle.ts';
import type { ActionStatus, ActionSubmit } from '../awp/schemas/action.ts';
import type { RpcError } from '../awp/schemas/world.ts';
import type { ActionStep, ActionView } from './action-view.ts';
import { History } from './history.ts';
import type { SessionFold } from './session-fold.ts';
import { Table } from './table.ts';

interface Action {
  submittedNs: number;
  session: SessionFold;
  submit: ActionSubmit;
  first: ActionStep;
  steps: History<ActionStep>;
  progress?: Table<'timeNs' | 'progress'>;
  /** Each new detail that came while a state lasted. */
  updates?: History<{ step: ActionStep; detail: string }>;
  clampedNs: number;
  /** Each report in which a streaming action's count of clamped setpoints rose, with the setpoints that it covers. */
  clamps?: Table<'afterSeq' | 'lastSeq' | 'count'>;
  reportedSeq?: number;
  endedNs: number;
}

export type Submission = Pick<Action, 'submittedNs' | 'session' | 'submit'>;

/** A transition as a notification or a result reports it. */
export type Report = Partial<ActionStatus> & { action_id: string; state: ActionState; status_seq: number };

/** When a record came. A log also gives the session clock. */
interface Arrival {
  timeNs: number;
  loggedNs?: number;
}

const keyOf = (session: SessionFold, actionId: string) => `${session.facts.openedNs}/${actionId}`;

/** The state at a time, with the newest detail that had come of it. */
function latestOf({ steps, first, updates }: Action, timeNs: number): ActionStep {
  const [step, update] = [steps.at(timeNs) ?? first, updates?.at(timeNs)];
  return update?.step === step ? { ...step, detail: update.detail } : step;
}

/** Every action of a source with its lifecycle, whichever session it belongs to. */
export class ActionTable {
  private readonly actions = new History<Action>();
  private readonly open = new Map<string, Action>();
  private readonly lifecycles = new Map<string, Lifecycle>();
  private readonly openCounts = new Table('timeNs', 'count');

  submitted(session: SessionFold, { timeNs, loggedNs }: Arrival, submit: ActionSubmit): void {
    const key = keyOf(session, submit.action_id);
    if (!this.reduce(key, { kind: 'submitted' })) return;
    const first: ActionStep = {
      state: 'submitted',
      timeNs,
      stampNs: loggedNs,
      plotNs: session.clock.plotNs(timeNs),
      tick: session.tickAt(timeNs),
    };
    const action: Action = {
      submittedNs: timeNs,
      session,
      submit,
      first,
      steps: new History(),
      clampedNs: Infinity,
      endedNs: Infinity,
    };
    action.steps.append(timeNs, first);
    this.actions.append(timeNs, action);
    this.open.set(key, action);
    this.openCounts.append({ timeNs, count: this.open.size });
  }

  refused(session: SessionFold, { timeNs, loggedNs }: Arrival, actionId: string, error: RpcError): void {
    const key = keyOf(session, actionId);
    const action = this.open.get(key);
    if (action && this.reduce(key, { kind: 'refused' }))
      this.step(action, { state: 'rejected', timeNs, stampNs: loggedNs, error });
  }

  reported(session: SessionFold, { timeNs, loggedNs }: Arrival, report: Report): void {
    const key = keyOf(session, report.action_id);
    const action = this.open.get(key);
    if (!action || !this.reduce(key, reported(report))) return;

    const { state, reason, detail, tick, ts_mono_ns: stampNs = loggedNs, clamped } = report;
    const progress = report.aborted_at_progress ?? report.progress;
    if (progress !== undefined)
      (action.progress ??= new Table('timeNs', 'progress')).append({ timeNs, progress });
    if (report.stream) {
      const { last_seq: lastSeq, clamped_count: count } = report.stream;
      const clamps = (action.clamps ??= new Table('afterSeq', 'lastSeq', 'count'));
      if (count > (clamps.row(clamps.length - 1)?.count ?? 0))
        clamps.append({ afterSeq: action.reportedSeq ?? -1, lastSeq, count });
      action.reportedSeq = lastSeq;
    }
    if (clamped) action.clampedNs = Math.min(action.clampedNs, timeNs);
    const step = action.steps.at();
    if (state !== step?.state) this.step(action, { state, timeNs, stampNs, reason, detail, tick });
    else if (detail !== undefined && detail !== latestOf(action, Infinity).detail)
      (action.updates ??= new History()).append(timeNs, { step, detail });
  }

  /** Nothing more will be heard of the actions that a session still had. */
  sessionEnded(session: SessionFold, timeNs: number): void {
    for (const [key, action] of this.open)
      if (action.session === session && this.reduce(key, { kind: 'lost' }))
        this.step(action, { state: 'unknown', timeNs });
  }

  countAt(cursorNs: number): number {
    return this.actions.countUpTo(cursorNs);
  }

  openCountAt(cursorNs: number): number {
    return this.openCounts.latest('timeNs', cursorNs)?.count ?? 0;
  }

  /** Whether the world reported clamping for the stretch of an action's setpoints that holds `seq`. It never says which. */
  wasClampedAround(submittedNs: number, seq: number): boolean {
    const clamps = this.actions.at(submittedNs)?.clamps;
    return seq <= (clamps?.latest('afterSeq', seq - 1)?.lastSeq ?? -1);
  }

  /** The nearest submission after (1) or before (−1) a time. */
  neighbour(timeNs: number, direction: 1 | -1): number | undefined {
    return this.actions.neighbour(timeNs, direction);
  }

  /** The last `limit` actions submitted by `submittedByNs`, as they stood at the cursor. */
  viewsAt(cursorNs: number, limit: number, submittedByNs = cursorNs): ActionView[] {
    return this.actions
      .upTo(Math.min(cursorNs, submittedByNs), limit)
      .map((action) => this.view(action, cursorNs));
  }

  /** The actions that were open at any time from `fromNs` to `toNs`, as they stood at the cursor. */
  viewsDuring(fromNs: number, toNs: number, cursorNs: number): ActionView[] {
    return this.actions
      .upTo(Math.min(toNs, cursorNs))
      .filter(({ endedNs }) => endedNs >= fromNs)
      .map((action) => this.view(action, cursorNs));
  }

  /** The submissions of the actions that are open at `fromNs`, or begin after it and by `toNs`. */
  submissionsDuring(fromNs: number, toNs: number): Submission[] {
    return this.actions.upTo(toNs).filter(({ endedNs }) => endedNs > fromNs);
  }

  get newest(): Submission | undefined {
    return this.actions.at();
  }

  /** The times of the records that tell of the actions open at `timeNs`. */
  evidenceAt(timeNs: number): (number | undefined)[] {
    return this.actions
      .upTo(timeNs)
      .filter(({ endedNs }) => endedNs > timeNs)
      .flatMap(({ steps, progress, updates, clampedNs }) => [
        ...steps.timesUpTo(timeNs),
        progress?.latest('timeNs', timeNs)?.timeNs,
        updates?.timesUpTo(timeNs).at(-1),
        clampedNs <= timeNs ? clampedNs : undefined,
      ]);
  }

  /** Returns whether the event was news. */
  private reduce(key: string, event: ActionEvent): boolean {
    const next = reduceAction(this.lifecycles.get(key), event);
    if (next) this.lifecycles.set(key, next);
    return next !== undefined;
  }

  private view(action: Action, cursorNs: number): ActionView {
    const { submittedNs, session, submit, first, steps } = action;
    const basis = session.facts.mode === 'streaming' ? submit.basis_ts_mono_ns : undefined;
    const ageNs = (basisNs: number) =>
      first.stampNs === undefined
        ? submittedNs - session.clock.captureNs(submittedNs, basisNs)
        : Math.max(0, first.stampNs - basisNs);
    return {
      submittedNs,
      sessionId: session.id,
      submit,
      basisAgeNs: basis === undefined ? undefined : ageNs(basis),
      steps: steps.upTo(cursorNs),
      latest: latestOf(action, cursorNs),
      progress: action.progress?.latest('timeNs', cursorNs)?.progress,
      clamped: action.clampedNs <= cursorNs,
    };
  }

  private step(action: Action, partial: Omit<ActionStep, 'plotNs'>): void {
    const { session, steps, submit } = action;
    const { timeNs, stampNs } = partial;
    const step = {
      ...partial,
      tick: partial.tick ?? session.tickAt(timeNs),
      plotNs: session.clock.plotNs(timeNs, stampNs),
    };
    steps.append(timeNs, step);
    if (!hasEnded(step)) return;
    action.endedNs = timeNs;
    this.open.delete(keyOf(session, submit.action_id));
    this.openCounts.append({ timeNs, count: this.open.size });
  }
}
