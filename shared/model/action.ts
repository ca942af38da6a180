import type { Static } from 'typebox';
import type { Lifecycle } from '../awp/action-reducer.ts';
import type { ActionStatus, ActionSubmit } from '../awp/schemas/action.ts';
import type { Encoding } from '../tables/history.ts';
import { readJson, type Pages } from '../tables/pages.ts';
import { Tables } from '../tables/tables.ts';
import type { ActionStep } from './action-view.ts';
import * as Stored from './stored.ts';

/** What a world may report any number of times while an action runs. */
const openReports = (tables: Tables) => ({
  tables,
  progress: tables.table('progress', 'timeNs', 'progress'),
  /** Each report in which a streaming action's count of clamped setpoints rose, with the setpoints that it covers. */
  clamps: tables.table('clamps', 'afterSeq', 'lastSeq', 'count'),
  updates: tables.jsonHistory('updates', Stored.ActionUpdate),
});

type Facts = Omit<Static<typeof Stored.Action>, 'submit' | 'lifecycle'> & {
  submit: ActionSubmit;
  lifecycle: Lifecycle;
};

/** One action through time. */
export class Action {
  readonly facts: Facts;
  readonly #pages: Pages;
  #reports: ReturnType<typeof openReports> | undefined;

  constructor(pages: Pages, facts: Facts) {
    [this.#pages, this.facts] = [pages, facts];
  }

  static encoding(pages: Pages): Encoding<Action> {
    return {
      write: (action) =>
        pages.write(
          JSON.stringify(
            action.#reports ? { ...action.facts, reports: action.#reports.tables.save() } : action.facts,
          ),
        ),
      read: (ref) => new Action(pages, readJson(pages, Stored.Action, ref)),
    };
  }

  /** The JSON of its facts, the same wherever they are stored. `reports` is always their last member. */
  static withoutRefs(json: string): string {
    return json.replace(/,"reports":\d+\}$/, '}');
  }

  /** Takes in all of a report but its state. */
  noteReport(timeNs: number, report: Partial<ActionStatus>): void {
    const { facts } = this;
    const progress = report.aborted_at_progress ?? report.progress;
    if (progress !== undefined) this.#openReports().progress.append({ timeNs, progress });
    if (report.stream) {
      const [{ last_seq: lastSeq, clamped_count: count }, { clamps }] = [report.stream, this.#openReports()];
      if (count > (clamps.row(clamps.length - 1)?.count ?? 0))
        clamps.append({ afterSeq: facts.reportedSeq ?? -1, lastSeq, count });
      facts.reportedSeq = lastSeq;
    }
    if (report.clamped) facts.clampedNs ??= timeNs;
  }

  noteDetail(timeNs: number, detail: string): void {
    const latest = this.latestAt(Infinity);
    if (detail !== latest.detail)
      this.#openReports().updates.append(timeNs, { stepNs: latest.timeNs, detail });
  }

  stepsAt(timeNs: number): ActionStep[] {
    return this.facts.steps.filter((step) => step.timeNs <= timeNs);
  }

  /** The state at a time, with the newest detail that had come of it. */
  latestAt(timeNs: number): ActionStep {
    const step = this.facts.steps.reduce((latest, each) => (each.timeNs <= timeNs ? each : latest));
    const update = this.#anyReports?.updates.at(timeNs);
    return update?.stepNs === step.timeNs ? { ...step, detail: update.detail } : step;
  }

  progressAt(timeNs: number): number | undefined {
    return this.#anyReports?.progress.latest('timeNs', timeNs)?.progress;
  }

  /** Whether the world reported clamping for the stretch of setpoints that holds `seq`. It never says which. */
  wasClampedAround(seq: number): boolean {
    return seq <= (this.#anyReports?.clamps.latest('afterSeq', seq - 1)?.lastSeq ?? -1);
  }

  /** The times of the records that tell of it at `timeNs`. */
  evidenceAt(timeNs: number): (number | undefined)[] {
    const { progress, updates } = this.#anyReports ?? {};
    return [
      ...this.stepsAt(timeNs).map((step) => step.timeNs),
      progress?.latest('timeNs', timeNs)?.timeNs,
      updates?.neighbour(timeNs + 1, -1),
      this.facts.clampedNs,
    ];
  }

  get #anyReports() {
    return this.facts.reports === undefined ? this.#reports : this.#openReports();
  }

  #openReports() {
    return (this.#reports ??= openReports(new Tables(this.#pages, this.facts.reports)));
  }
}
