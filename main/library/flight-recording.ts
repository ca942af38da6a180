import type { TimeRange } from '#shared/api/recordings.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { Source } from '../recording/source.ts';
import type { FlightOptions } from '../sources/recorder.ts';
import { QuotaFull, summarize, type Library } from './library.ts';
import { SUMMARY_INTERVAL_MS, type Hold, type Shelf, type Summary } from './shelf.ts';

/** This much is kept on each side of an e-stop or a takeover. */
const AROUND_INCIDENT_NS = 120e9;
/** Incidents that follow each other share a recording, up to this length. */
const LONGEST_HOLD_NS = 900e9;
const RECENT_EPISODES = 16;
/** A chosen range may hold the library over its budget by this share. Then it is kept, and lets the rest go. */
const MOST_OVERDUE = 0.25;

const BLANK: Summary = {
  epochMs: 0,
  toNs: 0,
  outcome: { actions: 0, failed: 0, eStops: 0, takeovers: 0 },
  holds: [],
};

const ownWriter = () => ({ pid: process.pid, seenMs: Date.now() });

/** A live source's place in the library: it keeps the summary current, the budget met, and incidents and episodes kept. */
export class FlightRecording {
  readonly source: Source;
  readonly shelf: Shelf;
  /** Why a range could not be kept, if one could not. */
  problem: Problem | undefined;
  readonly #library: Library;
  readonly #options: FlightOptions;
  readonly #holds: (Hold & { copied?: Promise<void> })[] = [];
  #chosen: { range: TimeRange; unpin: () => void } | undefined;
  #isShift = false;
  #noticedNs = -1;
  /** Where the last range around an incident ends. The next begins after it, so that no byte is kept twice. */
  #incidentsToNs = -1;
  #summarized: { atMs: number; session?: SessionFold; isEmpty: boolean } | undefined;

  constructor(library: Library, id: string, epochNs: bigint, options: FlightOptions = {}) {
    this.#library = library;
    this.#options = options;
    const shelf = (this.shelf = library.shelf(id));
    // Until the summary names a writer, any studio may take the first segment for a closed one.
    this.#attempt(() => shelf.writeSummary({ ...BLANK, writer: ownWriter(), isEmpty: true }));
    const destination = {
      folder: shelf.folder,
      get segmentBytes() {
        return library.segmentBytes;
      },
      beforeWrite: (bytes: number) => this.#attempt(() => library.makeRoom(shelf, bytes)),
    };
    this.source = new Source({ id, epochNs, fromNs: 0 }, destination);
  }

  /** An approver's connection has had a request, so it is listed and kept though no agent has been heard. */
  noteApprovalRequest(): void {
    this.#isShift = true;
    this.maintain();
  }

  /** Shields the range that the user has chosen on the timeline, in place of the one before. */
  choose(range: TimeRange | undefined): void {
    const before = this.#chosen;
    this.#chosen = range && { range, unpin: this.shelf.pin(range.fromNs) };
    before?.unpin();
  }

  /** Call it whenever records have been added. */
  maintain(): void {
    const { fold, store, endNs } = this.source;
    const holdsBefore = this.#holds.length;
    const incidents = fold.incidents.between(this.#noticedNs, endNs);
    const episodes = fold.operator.episodes
      .upTo(endNs, RECENT_EPISODES)
      .filter(({ ending, toNs }) => ending && ending !== 'discard' && toNs > this.#noticedNs);
    this.#noticedNs = endNs;
    for (const { fromNs, toNs, number, ending = '' } of episodes)
      this.#keepNow({ fromNs, toNs, name: `Episode ${number}: ${ending}` });
    if (this.#chosen && this.#library.overdueBytes(this.shelf) > MOST_OVERDUE * this.#library.budgetBytes) {
      this.#keepNow({ ...this.#chosen.range, name: 'The chosen range' });
      this.choose(undefined);
    }
    if (!this.#options.isDemo) for (const { timeNs, kind } of incidents) this.#hold(timeNs, kind);
    for (const hold of this.#holds) if (endNs > hold.toNs) hold.copied ??= this.#copy(hold);

    // After a crash, the summary is what names the recording.
    const { atMs = -Infinity, session, isEmpty } = this.#summarized ?? {};
    const isNews =
      incidents.length > 0 ||
      this.#holds.length > holdsBefore ||
      session !== fold.sessions.at() ||
      isEmpty !== this.#isEmpty;
    if (!isNews && performance.now() - atMs <= SUMMARY_INTERVAL_MS) return;
    this.#summarize();
    store.segments.dropDeleted();
  }

  /** Deletes the recording if no world was reached, or no approval asked for. */
  async close(): Promise<void> {
    this.maintain();
    await Promise.all(this.#holds.map((hold) => hold.copied ?? this.#copy(hold)));
    this.choose(undefined);
    this.source.store.close();
    if (this.#isEmpty && !this.shelf.isKept) this.#attempt(() => this.shelf.delete());
    else this.#summarize(false);
  }

  get #isEmpty(): boolean {
    const { hasAgent, fold } = this.source;
    const isNamed = fold.manifests.at() !== undefined || this.#options.worldUrl !== undefined;
    return !this.#isShift && !(hasAgent && isNamed);
  }

  #keepNow(hold: Hold): void {
    this.#holds.unshift(Object.assign(hold, { copied: this.#copy(hold) }));
  }

  #hold(timeNs: number, kind: string): void {
    const last = this.#holds.findLast(({ isAutomatic, copied }) => isAutomatic && !copied);
    const fromNs = Math.max(this.source.fromNs, this.#incidentsToNs + 1, timeNs - AROUND_INCIDENT_NS);
    const toNs = (this.#incidentsToNs = timeNs + AROUND_INCIDENT_NS);
    const name = `Around ${kind === 'e-stop' ? 'an' : 'a'} ${kind}`;
    if (last && toNs - last.fromNs <= LONGEST_HOLD_NS) last.toNs = toNs;
    else this.#holds.push({ fromNs, toNs, name, isAutomatic: true });
  }

  /** A hold that could not be copied stays, which shields its segments until the next launch tries again. */
  async #copy(hold: Hold): Promise<void> {
    const { source } = this;
    const { toNs, name, isAutomatic } = hold;
    const fromNs = Math.max(hold.fromNs, source.fromNs);
    const subject = { source, evidenceId: source.store.header.id, paths: [], markers: [] };
    // An incident in a recording that is kept whole needs no second copy.
    const isNeeded = fromNs <= source.endNs && !(isAutomatic && this.shelf.isKept);
    try {
      await (isNeeded && this.#library.keepRange(subject, { fromNs, toNs, name, isAutomatic }));
      if (isNeeded) this.problem = undefined;
    } catch (error) {
      this.problem = toProblem(error);
      if (!(error instanceof QuotaFull)) {
        const advice = 'It stays in the session’s recording, and is tried again at the next launch.';
        this.problem = { ...this.problem, title: `“${name}” could not be kept`, advice };
        return;
      }
    }
    this.#holds.splice(this.#holds.indexOf(hold), 1);
    this.#summarize();
  }

  #summarize(isWriting = true): void {
    const { source } = this;
    const { isDemo, worldUrl } = this.#options;
    const isEmpty = this.#isEmpty;
    this.#summarized = { atMs: performance.now(), session: source.fold.sessions.at(), isEmpty };
    const summary = summarize(source, { fromNs: source.fromNs, toNs: source.endNs });
    this.#attempt(() =>
      this.shelf.writeSummary({
        ...summary,
        world: summary.world ?? worldUrl,
        writer: isWriting ? ownWriter() : undefined,
        holds: this.#holds.map(({ copied, ...hold }) => hold),
        isDemo,
        isShift: this.#isShift || undefined,
        isEmpty: isEmpty || undefined,
      }),
    );
  }

  /** A disk that fails here fails the store's next write too, which is reported. The session must go on. */
  #attempt(work: () => void): void {
    try {
      work();
    } catch {
      // See above.
    }
  }
}
