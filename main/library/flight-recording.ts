import type { TimeRange } from '#shared/data/time-range.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { Source } from '../recording/source.ts';
import type { FlightOptions } from '../sources/recorder.ts';
import { QuotaFull, type Library } from './library.ts';
import { summarize } from './summarize.ts';
import {
  SUMMARY_INTERVAL_MS,
  type PendingClip,
  type RecordingFolder,
  type Summary,
} from './recording-folder.ts';

/** This much is kept on each side of an e-stop or a takeover. */
const AROUND_INCIDENT_NS = 120e9;
/** Incidents that follow each other share a recording, up to this length. */
const LONGEST_CLIP_NS = 900e9;
const RECENT_EPISODES = 16;
/** A chosen range may push the library over its budget by this share. Past that it is copied out and unpinned. */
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
  readonly folder: RecordingFolder;
  /** Why a range could not be kept, if one could not. */
  problem: Problem | undefined;
  readonly #library: Library;
  readonly #options: FlightOptions;
  readonly #pendingClips: (PendingClip & { copied?: Promise<void> })[] = [];
  #chosen: { range: TimeRange; unpin: () => void } | undefined;
  #hasApprovalRequest = false;
  #noticedNs = -1;
  /** Where the last range around an incident ends. The next begins after it, so that no byte is kept twice. */
  #incidentsToNs = -1;
  #summarized: { atMs: number; session?: SessionFold; isEmpty: boolean } | undefined;

  constructor(library: Library, id: string, epochNs: bigint, options: FlightOptions = {}) {
    this.#library = library;
    this.#options = options;
    const folder = (this.folder = library.folder(id));
    // Until the summary names a writer, any studio may take the first segment for a closed one.
    this.#attempt(() => folder.writeSummary({ ...BLANK, writer: ownWriter(), isEmpty: true }));
    const destination = {
      folder: folder.path,
      get segmentBytes() {
        return library.segmentBytes;
      },
      beforeWrite: (bytes: number) => this.#attempt(() => library.makeRoom(folder, bytes)),
    };
    this.source = new Source({ id, epochNs, fromNs: 0 }, destination);
  }

  /** An approver's connection has had a request, so it is listed and kept though no agent has been heard. */
  noteApprovalRequest(): void {
    this.#hasApprovalRequest = true;
    this.maintain();
  }

  /** Shields the range that the user has chosen on the timeline, in place of the one before. */
  choose(range: TimeRange | undefined): void {
    const before = this.#chosen;
    this.#chosen = range && { range, unpin: this.folder.pin(range.fromNs) };
    before?.unpin();
  }

  /** Keeps the time around moments at which a watch began to hold, as it does around an incident. */
  keepMoments(timesNs: number[], watch: string): void {
    const clipsBefore = this.#pendingClips.length;
    for (const timeNs of timesNs) this.#keepAround(timeNs, `Around “${watch}”`);
    if (this.#pendingClips.length > clipsBefore) this.#summarize();
  }

  /** Call it whenever records have been added. */
  maintain(): void {
    const { fold, store, endNs } = this.source;
    const clipsBefore = this.#pendingClips.length;
    const incidents = [...fold.events.incidents.between(this.#noticedNs, endNs)];
    const episodes = fold.operator.episodes
      .upTo(endNs, RECENT_EPISODES)
      .filter(({ ending, toNs }) => ending && ending !== 'discard' && toNs > this.#noticedNs);
    this.#noticedNs = endNs;
    for (const { fromNs, toNs, number, ending = '' } of episodes)
      this.#keepNow({ fromNs, toNs, name: `Episode ${number}: ${ending}` });
    if (this.#chosen && this.#library.overdueBytes(this.folder) > MOST_OVERDUE * this.#library.budgetBytes) {
      this.#keepNow({ ...this.#chosen.range, name: 'The chosen range' });
      this.choose(undefined);
    }
    if (!this.#options.isDemo)
      for (const { timeNs, kind } of incidents)
        this.#keepAround(timeNs, `Around ${kind === 'e-stop' ? 'an' : 'a'} ${kind}`);
    for (const clip of this.#pendingClips) if (endNs > clip.toNs) clip.copied ??= this.#copy(clip);

    // After a crash, the summary is what names the recording.
    const { atMs = -Infinity, session, isEmpty } = this.#summarized ?? {};
    const isNews =
      incidents.length > 0 ||
      this.#pendingClips.length > clipsBefore ||
      session !== fold.sessions.at() ||
      isEmpty !== this.#isEmpty;
    if (!isNews && performance.now() - atMs <= SUMMARY_INTERVAL_MS) return;
    this.#summarize();
    store.segments.dropDeleted();
  }

  /** Deletes the recording if it has neither reached a world nor had an approval request. */
  async close(): Promise<void> {
    this.maintain();
    await Promise.all(this.#pendingClips.map((clip) => clip.copied ?? this.#copy(clip)));
    this.choose(undefined);
    const last = this.#describe();
    await this.source.finish();
    if (this.#isEmpty && !this.folder.isKept) this.#attempt(() => this.folder.delete());
    else this.#write(last);
  }

  get #isEmpty(): boolean {
    const { hasAgent, fold } = this.source;
    const isNamed = fold.manifests.at() !== undefined || this.#options.worldUrl !== undefined;
    return !this.#hasApprovalRequest && !(hasAgent && isNamed);
  }

  #keepNow(clip: PendingClip): void {
    this.#pendingClips.unshift(Object.assign(clip, { copied: this.#copy(clip) }));
  }

  #keepAround(timeNs: number, name: string): void {
    const last = this.#pendingClips.findLast(({ isAutomatic, copied }) => isAutomatic && !copied);
    const fromNs = Math.max(this.source.fromNs, this.#incidentsToNs + 1, timeNs - AROUND_INCIDENT_NS);
    const toNs = timeNs + AROUND_INCIDENT_NS;
    // A watch may tell of a moment after a later incident has been noticed.
    if (toNs <= this.#incidentsToNs) return;
    this.#incidentsToNs = toNs;
    if (last && toNs - last.fromNs <= LONGEST_CLIP_NS) last.toNs = toNs;
    else this.#pendingClips.push({ fromNs, toNs, name, isAutomatic: true });
  }

  /** A clip that could not be copied stays, which shields its segments until the next launch tries again. */
  async #copy(clip: PendingClip): Promise<void> {
    const { source } = this;
    const { toNs, name, isAutomatic } = clip;
    const fromNs = Math.max(clip.fromNs, source.fromNs);
    const subject = { source, evidenceId: source.store.header.id, paths: [], markers: [] };
    // An incident in a recording that is kept whole needs no second copy.
    const isNeeded = fromNs <= source.endNs && !(isAutomatic && this.folder.isKept);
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
    this.#pendingClips.splice(this.#pendingClips.indexOf(clip), 1);
    this.#summarize();
  }

  #summarize(): void {
    this.#write({ ...this.#describe(), writer: ownWriter() });
  }

  #write(summary: Summary): void {
    this.#attempt(() => this.folder.writeSummary(summary));
  }

  #describe(): Summary {
    const { source } = this;
    const { isDemo, worldUrl } = this.#options;
    const isEmpty = this.#isEmpty;
    this.#summarized = { atMs: performance.now(), session: source.fold.sessions.at(), isEmpty };
    const summary = summarize(source, { fromNs: source.fromNs, toNs: source.endNs });
    return {
      ...summary,
      world: summary.world ?? worldUrl,
      holds: this.#pendingClips.map(({ copied, ...clip }) => clip),
      isDemo,
      isShift: this.#hasApprovalRequest || undefined,
      isEmpty: isEmpty || undefined,
    };
  }

  /** Ignores a disk error, so that the session goes on. The store's next write fails too, and is reported. */
  #attempt(work: () => void): void {
    try {
      work();
    } catch {
      // See above.
    }
  }
}
