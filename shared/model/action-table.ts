import { type ActionEvent, hasEnded, type Lifecycle, reduceAction, reported } from '../awp/action-reducer.ts';
import { isTerminal, type ActionState } from '../awp/tables/lifecycle.ts';
import type { ActionStatus, ActionSubmit } from '../awp/schemas/action.ts';
import type { RpcError } from '../awp/schemas/world.ts';
import { LIMITS } from '../base/limits.ts';
import { RecentMap } from '../base/recent-map.ts';
import type { TimeRange } from '../data/time-range.ts';
import { rowsIn } from '../tables/history.ts';
import type { Tables } from '../tables/tables.ts';
import { Action } from './action.ts';
import { isFailure, type ActionStep, type ActionView } from './action-view.ts';
import type { SessionFold } from './session-fold.ts';
import * as Stored from './stored.ts';

/** A transition as a notification or a result reports it. */
export type Report = Partial<ActionStatus> & { action_id: string; state: ActionState; status_seq: number };

/** When a record came. A log also gives the session clock. */
interface Arrival {
  timeNs: number;
  loggedNs?: number;
}

/** The open actions are listed after this many submissions, which bounds the search for them. */
const LISTING_ROWS = 256;
/** More than a wide timeline shows. Each lies in a page of its own, which would have to be unpacked again. */
const KEPT_SAMPLES = 4096;
const DROPPED_PARAMS = { dropped: 'The record that held them is no longer in the recording.' };

const keyOf = (session: SessionFold, actionId: string) => `${session.openedNs}/${actionId}`;

const openTables = (tables: Tables) => ({
  actions: tables.history('actions', Action.encoding(tables.pages), 'endedNs', 'openedNs'),
  openCounts: tables.table('openCounts', 'timeNs', 'count'),
  openRows: tables.jsonHistory('openRows', Stored.Rows),
  failures: tables.table('failures', 'timeNs', 'row'),
  approvals: tables.table('approvals', 'timeNs', 'row'),
});

/**
 * Every action of a source with its lifecycle, whichever session it belongs to. Only open ones are in memory. A view
 * reads its params from the record when they are first used, so the source has to be open then.
 */
export class ActionTable {
  readonly #tables: Tables;
  readonly #of: ReturnType<typeof openTables>;
  readonly #submitAt: (timeNs: number) => ActionSubmit | undefined;
  /** The row of each open action, by its id. */
  readonly #open = new WeakMap<SessionFold, Map<string, number>>();
  /** What tells a retry from a new action. */
  readonly #ended = new RecentMap<string, Lifecycle>(LIMITS.endedActions);
  /** Ended actions that `sample` has read, by row. */
  readonly #sampled = new RecentMap<number, Action>(KEPT_SAMPLES);
  /** Set for the recorded agent's actions in a shadow run, which did run. */
  readonly #isOfDriver: boolean;
  #openCount = 0;
  #nextListingRow = LISTING_ROWS;

  constructor(
    tables: Tables,
    submitAt: (timeNs: number) => ActionSubmit | undefined,
    { isOfDriver = false } = {},
  ) {
    [this.#tables, this.#of, this.#submitAt] = [tables, openTables(tables), submitAt];
    this.#isOfDriver = isOfDriver;
  }

  submitted(session: SessionFold, { timeNs, loggedNs }: Arrival, submit: ActionSubmit): void {
    const [open, { actions, openRows }] = [this.#openIn(session), this.#of];
    if (open.has(submit.action_id)) return;
    const lifecycle = reduceAction(this.#ended.get(keyOf(session, submit.action_id)), { kind: 'submitted' });
    if (!lifecycle) return;
    const { clock, facts, openedNs } = session;
    const basisNs = facts.mode === 'streaming' ? submit.basis_ts_mono_ns : undefined;
    const ageOf = (stampNs: number) =>
      loggedNs === undefined ? timeNs - clock.captureNs(timeNs, stampNs) : Math.max(0, loggedNs - stampNs);
    const action = new Action(this.#tables.pages, {
      sessionId: session.id,
      submit: { ...submit, params: {} },
      basisAgeNs: basisNs === undefined ? undefined : ageOf(basisNs),
      steps: [
        {
          state: 'submitted',
          timeNs,
          stampNs: loggedNs,
          plotNs: clock.plotNs(timeNs),
          tick: session.tickAt(timeNs),
        },
      ],
      lifecycle,
    });
    open.set(submit.action_id, actions.begin(timeNs, action, { endedNs: Infinity, openedNs }));
    this.#countOpen(timeNs, 1);
    if (actions.length < this.#nextListingRow) return;
    openRows.append(timeNs, this.#rowsOpenAt(timeNs));
    this.#nextListingRow = actions.length + Math.max(LISTING_ROWS, this.#openCount);
  }

  refused(session: SessionFold, { timeNs, loggedNs }: Arrival, actionId: string, error: RpcError): void {
    const changed = this.#reduce(session, actionId, { kind: 'refused' });
    if (changed) this.#step(session, changed, { state: 'rejected', timeNs, stampNs: loggedNs, error });
  }

  reported(session: SessionFold, { timeNs, loggedNs }: Arrival, report: Report): void {
    const changed = this.#reduce(session, report.action_id, reported(report));
    if (!changed) return;
    const { action } = changed;
    const { reason, detail, tick, ts_mono_ns: stampNs = loggedNs } = report;
    const hasRun = !session.facts.isShadow || this.#isOfDriver;
    const state = hasRun ? report.state : isTerminal(report.state) ? 'shadow' : 'in_shadow';
    if (hasRun) action.noteReport(timeNs, report);
    if (state !== action.facts.steps.at(-1)?.state)
      this.#step(session, changed, { state, timeNs, stampNs, reason, detail, tick });
    else if (detail !== undefined) action.noteDetail(timeNs, detail);
  }

  /** Nothing more will be heard of the actions that a session still had. */
  sessionEnded(session: SessionFold, timeNs: number): void {
    for (const id of this.#openIn(session).keys()) {
      const changed = this.#reduce(session, id, { kind: 'lost' });
      const state = session.facts.isShadow && !this.#isOfDriver ? 'shadow' : 'unknown';
      if (changed) this.#step(session, changed, { state, timeNs });
    }
  }

  /** Takes the open actions of a session out of memory with it. */
  release(session: SessionFold): void {
    for (const row of this.#openIn(session).values()) this.#of.actions.release(row);
    this.#open.delete(session);
  }

  /** Brings them back. */
  hold(session: SessionFold): void {
    const { actions } = this.#of;
    for (const row of session.isOpen ? this.#rowsOpenAt(Number.MAX_SAFE_INTEGER) : []) {
      const action = actions.index.get(row, 'openedNs') === session.openedNs && actions.hold(row);
      if (action) this.#openIn(session).set(action.facts.submit.action_id, row);
    }
  }

  countAt(cursorNs: number): number {
    return this.#of.actions.countUpTo(cursorNs);
  }

  openCountAt(cursorNs: number): number {
    return this.#of.openCounts.latest('timeNs', cursorNs)?.count ?? 0;
  }

  /** How many were open at any time of the range, and how many of them failed in it. */
  countsDuring({ fromNs, toNs }: TimeRange): { actions: number; failed: number } {
    const [beforeNs, { failures }] = [Math.ceil(fromNs) - 1, this.#of];
    return {
      actions: this.openCountAt(beforeNs) + this.countAt(toNs) - this.countAt(beforeNs),
      failed: failures.countUpTo('timeNs', toNs) - failures.countUpTo('timeNs', beforeNs),
    };
  }

  /** When the session of an action opened, which is known without reading the action. */
  readonly sessionOpenedNs = (row: number): number => this.#of.actions.index.get(row, 'openedNs');

  wasClampedAround(submittedNs: number, seq: number): boolean {
    return this.#of.actions.at(submittedNs)?.wasClampedAround(seq) ?? false;
  }

  /** The nearest submission after (1) or before (−1) a time. */
  neighbour(timeNs: number, direction: 1 | -1): number | undefined {
    return this.#of.actions.neighbour(timeNs, direction);
  }

  /** The last `limit` actions submitted by `submittedByNs`, as they stood at the cursor. */
  viewsAt(cursorNs: number, limit: number, submittedByNs = cursorNs): ActionView[] {
    const end = this.countAt(Math.min(cursorNs, submittedByNs));
    return [...this.#views(rowsIn(Math.max(0, end - limit), end), cursorNs)];
  }

  /** `count` actions from the one numbered `start`, as they stood at the cursor. */
  viewsFrom(start: number, count: number, cursorNs: number): ActionView[] {
    return [...this.#views(rowsIn(start, Math.min(start + count, this.countAt(cursorNs))), cursorNs)];
  }

  /** The last `limit` of the actions that are open at the cursor. */
  openAt(cursorNs: number, limit = Infinity): ActionView[] {
    return [...this.#views(this.#rowsOpenAt(cursorNs).slice(-limit), cursorNs)];
  }

  submittedDuring(fromNs: number, toNs: number): Generator<ActionView> {
    return this.#views(rowsIn(this.countAt(fromNs - 1), this.countAt(toNs)), toNs);
  }

  /** The actions that were open at any time from `fromNs` to `toNs`, as they stood at the cursor. */
  *viewsDuring(fromNs: number, toNs: number, cursorNs: number): Generator<ActionView> {
    const [beforeNs, end] = [Math.ceil(fromNs) - 1, this.countAt(Math.min(toNs, cursorNs))];
    yield* this.#views(
      this.#rowsOpenAt(beforeNs).filter((row) => row < end),
      cursorNs,
    );
    yield* this.#views(rowsIn(this.countAt(beforeNs), end), cursorNs);
  }

  /** Those that failed in the range, in that order. */
  *failuresDuring({ fromNs, toNs }: TimeRange): Generator<ActionView> {
    const { failures } = this.#of;
    for (
      let at = failures.countUpTo('timeNs', Math.ceil(fromNs) - 1);
      failures.get(at, 'timeNs') <= toNs;
      at++
    )
      yield* this.#views([failures.get(at, 'row')], toNs);
  }

  /** As `viewsDuring`, but where they crowd, only an action, a failure and an approval for each part of the range. */
  sample({ fromNs, toNs }: TimeRange, parts: number, cursorNs: number): ActionView[] {
    const { actions, failures, approvals } = this.#of;
    const end = this.countAt(Math.min(toNs, cursorNs));
    const rows = [
      ...this.#rowsOpenAt(Math.ceil(fromNs) - 1).slice(-parts),
      ...actions.index.sample('timeNs', fromNs, toNs, parts),
      ...[failures, approvals].flatMap((table) =>
        table.sample('timeNs', fromNs, toNs, parts).map((at) => table.get(at, 'row')),
      ),
    ];
    const read = (row: number) => {
      const action = this.#sampled.get(row) ?? actions.get(row);
      if (action && actions.index.get(row, 'endedNs') < Infinity) this.#sampled.set(row, action);
      return action;
    };
    return [...this.#views(new Set(rows.filter((row) => row < end).sort((a, b) => a - b)), cursorNs, read)];
  }

  /** A text for each action, by which two readings are compared without parsing them. */
  *descriptions(): Generator<string> {
    const { actions } = this.#of;
    for (let row = 0; row < actions.length; row++)
      yield Action.withoutRefs(
        actions.isHeld(row)
          ? JSON.stringify(actions.get(row)?.facts)
          : this.#tables.pages.readText(actions.index.get(row, 'ref')),
      );
  }

  /** The times of the records that tell of the actions open at `timeNs`. */
  evidenceAt(timeNs: number): (number | undefined)[] {
    return [...this.#of.actions.each(this.#rowsOpenAt(timeNs))].flatMap((action) =>
      action.evidenceAt(timeNs),
    );
  }

  #openIn(session: SessionFold): Map<string, number> {
    let open = this.#open.get(session);
    if (!open) this.#open.set(session, (open = new Map<string, number>()));
    return open;
  }

  #countOpen(timeNs: number, change: number): void {
    this.#of.openCounts.append({ timeNs, count: (this.#openCount += change) });
  }

  #rowsOpenAt(timeNs: number): number[] {
    const { actions, openRows } = this.#of;
    if (this.openCountAt(timeNs) === 0) return [];
    const listing = openRows.countUpTo(timeNs) - 1;
    const start = listing < 0 ? 0 : this.countAt(openRows.timeOf(listing));
    return [...(openRows.get(listing) ?? []), ...rowsIn(start, this.countAt(timeNs))].filter(
      (row) => actions.index.get(row, 'endedNs') > timeNs,
    );
  }

  /** Returns the action, if it is open and the event was news. */
  #reduce(session: SessionFold, actionId: string, event: ActionEvent) {
    const row = this.#openIn(session).get(actionId) ?? -1;
    const action = this.#of.actions.get(row);
    const next = action && reduceAction(action.facts.lifecycle, event);
    if (!next) return undefined;
    action.facts.lifecycle = next;
    return { row, action };
  }

  *#views(
    rows: Iterable<number>,
    cursorNs: number,
    read = (row: number) => this.#of.actions.get(row),
  ): Generator<ActionView> {
    const { actions } = this.#of;
    for (const row of rows) {
      const action = read(row);
      if (!action) continue;
      const { sessionId, submit, basisAgeNs, clampedNs = Infinity } = action.facts;
      const submittedNs = actions.timeOf(row);
      let params: ActionSubmit['params'] | undefined;
      const readParams = () => this.#submitAt(submittedNs)?.params ?? DROPPED_PARAMS;
      yield {
        submittedNs,
        sessionId,
        sessionOpenedNs: actions.index.get(row, 'openedNs'),
        submit: {
          ...submit,
          get params() {
            return (params ??= readParams());
          },
        },
        basisAgeNs,
        steps: action.stepsAt(cursorNs),
        latest: action.latestAt(cursorNs),
        progress: action.progressAt(cursorNs),
        clamped: clampedNs <= cursorNs && clampedNs < Infinity,
      };
    }
  }

  #step(
    session: SessionFold,
    { row, action: { facts } }: { row: number; action: Action },
    partial: Omit<ActionStep, 'plotNs'>,
  ): void {
    const { actions, failures, approvals } = this.#of;
    const { state, timeNs, stampNs, reason, detail, error, tick = session.tickAt(timeNs) } = partial;
    const plotNs = session.clock.plotNs(timeNs, stampNs);
    facts.steps.push({ state, timeNs, stampNs, plotNs, tick, reason, detail, error });
    if (state === 'pending_approval') approvals.append({ timeNs, row });
    if (!hasEnded(partial)) return;
    if (isFailure(state)) failures.append({ timeNs, row });
    actions.index.set(row, 'endedNs', timeNs);
    actions.release(row);
    this.#openIn(session).delete(facts.submit.action_id);
    this.#ended.set(keyOf(session, facts.submit.action_id), facts.lifecycle);
    this.#countOpen(timeNs, -1);
  }
}

/** A view that outlasts its source. */
export const withOwnParams = (view: ActionView): ActionView => ({ ...view, submit: { ...view.submit } });
