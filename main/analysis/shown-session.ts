import { declined, type Problem, toProblem } from '#shared/base/problem.ts';
import type { FileSessions } from '#shared/data/file-sessions.ts';
import type { FileStatus } from '#shared/data/file-status.ts';
import { settleWithin, systemClock } from '../system/timing.ts';
import { SessionView } from './queries/one-session.ts';
import { SourceQueries } from './queries/source-queries.ts';
import type { Recording } from './recording.ts';
import { describeSession, SessionList } from './session-list.ts';

/** A session that is gathered within this time appears whole. A longer one is shown as it fills. */
const WHOLE_WITHIN_MS = 150;
const REPORT_INTERVAL_MS = 150;

/** One session's view, which keeps up with the whole as that is read. */
class FollowedView {
  readonly row: number;
  readonly queries: SourceQueries;
  /** Until it has first caught up. */
  isLoading = true;
  problem: Problem | undefined;
  readonly #whole: Recording['source'];
  readonly #view: SessionView;
  readonly #closing = new AbortController();
  readonly #onChange: () => void;
  #reachedNs = -1;
  #filling: Promise<void> | undefined;

  constructor(whole: Recording['source'], row: number, onChange: () => void) {
    const session = whole.fold.sessions.get(row);
    if (!session) throw declined(`The file has no session number ${row + 1}`);
    [this.row, this.#whole, this.#onChange] = [row, whole, onChange];
    this.#view = new SessionView(whole, session);
    this.queries = new SourceQueries(this.#view.source);
  }

  /** With `isAtEnd`, it also takes in how the file ends, which no record shows. */
  catchUp(isAtEnd = false): Promise<void> {
    if (isAtEnd) this.#reachedNs = -1;
    const isBehind = this.#reachedNs !== this.#whole.endNs && !this.problem && !this.#closing.signal.aborted;
    if (isBehind) this.#filling ??= this.#fill();
    return this.#filling ?? Promise.resolve();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#filling;
    this.#view.close();
  }

  async #fill(): Promise<void> {
    const { signal } = this.#closing;
    let reportedMs = performance.now();
    const onProgress = () => {
      if (performance.now() - reportedMs < REPORT_INTERVAL_MS) return;
      reportedMs = performance.now();
      this.#onChange();
    };
    try {
      while (this.#reachedNs !== this.#whole.endNs) {
        this.#reachedNs = this.#whole.endNs;
        await SessionView.catchUp([this.#view], signal, onProgress);
        this.isLoading = false;
      }
    } catch (error) {
      [this.isLoading, this.problem] = [false, toProblem(error)];
    }
    this.#filling = undefined;
    if (!signal.aborted) this.#onChange();
  }
}

/** What a window sees of a file: all of it, or one session. Sessions that overlap are never seen together. */
export class ShownSession {
  readonly list: SessionList;
  readonly #recording: Recording;
  readonly #onChange: () => void;
  #shown: FollowedView | undefined;
  /** That which is being gathered, to take the place of the one shown. */
  #next: FollowedView | undefined;
  /** The row that an earlier reading of the file showed, until this one has come that far. */
  #awaitedRow: number | undefined;
  #isOverlapping = false;
  #checked = { endNs: -1, phase: 'reading' };

  /** `onChange` is called when the status or the answers change, other than by the reading of the file. */
  constructor(recording: Recording, onChange: () => void, earlier?: ShownSession) {
    [this.#recording, this.#onChange] = [recording, onChange];
    this.list = new SessionList(recording.source);
    this.#awaitedRow = earlier && earlier.#shown?.row;
  }

  get queries(): SourceQueries {
    if (this.#update()) queueMicrotask(this.#onChange);
    return this.#shown?.queries ?? this.#recording.queries;
  }

  get status(): FileStatus {
    this.#update();
    const [{ status, source }, view] = [this.#recording, this.#shown];
    const count = source.fold.sessions.length;
    if (count < 2) return status;
    const shown = view && describeSession(source, view.row);
    const sessions: FileSessions = {
      count,
      isOverlapping: this.#isOverlapping,
      shown,
      isLoading: view?.isLoading,
    };
    return { ...status, sessions, ...(view?.problem && { phase: 'failed', problem: view.problem }) };
  }

  /** Resolves once it is shown, or another has been asked for. Without a number all are shown. */
  async show(number: number | undefined): Promise<void> {
    this.#update();
    if (number === undefined && this.#isOverlapping)
      throw declined('These sessions overlap, so they are shown one at a time');
    const isShown = number === (this.#shown && this.#shown.row + 1);
    const next = number === undefined || isShown ? undefined : this.#viewOf(number - 1);
    void this.#next?.close();
    [this.#next, this.#awaitedRow] = [next, undefined];
    if (isShown) return;
    if (next) await settleWithin(systemClock, WHOLE_WITHIN_MS, next.catchUp());
    if (this.#next !== next) return;
    void this.#shown?.close();
    [this.#shown, this.#next] = [next, undefined];
    this.#onChange();
  }

  async close(): Promise<void> {
    const views = [this.#shown, this.#next];
    this.#next = undefined;
    await Promise.all(views.map(async (view) => view?.close()));
  }

  #viewOf(row: number): FollowedView {
    const view = new FollowedView(
      this.#recording.source,
      row,
      () => view === this.#shown && this.#onChange(),
    );
    return view;
  }

  /** Takes in what has been read since the last call. Returns whether that narrowed the file. */
  #update(): boolean {
    const { source, phase } = this.#recording;
    const [{ endNs, fold }, before] = [source, this.#checked];
    if (endNs === before.endNs && phase === before.phase) return false;
    this.#checked = { endNs, phase };
    this.#isOverlapping ||= fold.sessions.overlapping().length > 0;
    const wasShown = this.#shown;
    if (this.#awaitedRow !== undefined && this.#awaitedRow < fold.sessions.length) {
      void this.#shown?.close();
      [this.#shown, this.#awaitedRow] = [this.#viewOf(this.#awaitedRow), undefined];
    }
    if (this.#isOverlapping) this.#shown ??= this.#viewOf(0);
    void this.#shown?.catchUp(phase !== before.phase);
    return this.#shown !== wasShown;
  }
}
