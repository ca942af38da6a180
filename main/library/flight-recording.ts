import type { SessionFold } from '#shared/model/session-fold.ts';
import { toProblem, type Problem } from '#shared/problem.ts';
import { Source } from '../store/source.ts';
import { summarize, type Library } from './library.ts';
import { SUMMARY_INTERVAL_MS, type Hold, type Shelf } from './shelf.ts';

/** This much is kept on each side of an e-stop or a takeover. */
const AROUND_INCIDENT_NS = 120e9;
/** Incidents that follow each other share a recording, up to this length. */
const LONGEST_HOLD_NS = 900e9;
const RECENT_EPISODES = 16;

/** A live source's place in the library: it keeps the summary current, the budget met, and incidents and episodes kept. */
export class FlightRecording {
  readonly source: Source;
  readonly shelf: Shelf;
  /** Why a range could not be kept, if one could not. */
  problem: Problem | undefined;
  readonly #library: Library;
  readonly #isDemo: boolean | undefined;
  readonly #holds: (Hold & { copied?: Promise<void> })[] = [];
  #noticedNs = -1;
  #summarizedMs = -Infinity;
  #summarizedSession: SessionFold | undefined;
  #newestSegment = -1;

  constructor(library: Library, id: string, epochNs: bigint, isDemo?: boolean) {
    this.#library = library;
    this.#isDemo = isDemo;
    this.shelf = library.shelf(id);
    const destination = {
      folder: this.shelf.folder,
      get segmentBytes() {
        return library.segmentBytes;
      },
    };
    this.source = new Source({ id, epochNs, fromNs: 0 }, destination);
    this.tend();
  }

  /** Call it whenever records have been added. */
  tend(): void {
    const { fold, store, endNs } = this.source;
    const incidents = fold.incidents.between(this.#noticedNs, endNs);
    const episodes = fold.operator.episodes
      .upTo(endNs, RECENT_EPISODES)
      .filter(({ ending, toNs }) => ending && ending !== 'discard' && toNs > this.#noticedNs);
    this.#noticedNs = endNs;
    for (const { fromNs, toNs, number, ending = '' } of episodes) {
      const hold = { fromNs, toNs, name: `Episode ${number}: ${ending}` };
      this.#holds.unshift(Object.assign(hold, { copied: this.#copy(hold) }));
    }
    for (const { timeNs, kind } of incidents) this.#hold(timeNs, kind);
    for (const hold of this.#holds) if (endNs > hold.toNs) hold.copied ??= this.#copy(hold);

    // After a crash, the summary is what names the recording.
    const isNews = incidents.length + episodes.length > 0 || this.#summarizedSession !== fold.sessions.at();
    if (isNews || performance.now() - this.#summarizedMs > SUMMARY_INTERVAL_MS) {
      this.#summarize();
      store.segments.dropDeleted();
    }
    if (store.segments.newestNumber === this.#newestSegment) return;
    this.#newestSegment = store.segments.newestNumber;
    this.#attempt(() => this.#library.enforceBudget());
    store.segments.dropDeleted();
  }

  /** A world that was never reached leaves nothing behind, nor does a shift without a decision. */
  async close(): Promise<void> {
    this.tend();
    await Promise.all(this.#holds.map((hold) => hold.copied ?? this.#copy(hold)));
    this.source.store.close();
    if (this.source.hasAgent || this.source.fold.operator.decisions.at() || this.shelf.isKept)
      this.#summarize(false);
    else this.#attempt(() => this.shelf.delete());
  }

  #hold(timeNs: number, kind: string): void {
    const last = this.#holds.at(-1);
    const [fromNs, toNs] = [Math.max(0, timeNs - AROUND_INCIDENT_NS), timeNs + AROUND_INCIDENT_NS];
    if (last && !last.copied && toNs - last.fromNs <= LONGEST_HOLD_NS) last.toNs = toNs;
    else this.#holds.push({ fromNs, toNs, name: `Around ${kind === 'e-stop' ? 'an' : 'a'} ${kind}` });
  }

  /** A hold that could not be copied stays, which shields its segments until the next launch tries again. */
  async #copy(hold: Hold): Promise<void> {
    const { source } = this;
    const { fromNs, toNs, name } = hold;
    try {
      await this.#library.keepRange(
        { source, evidenceId: source.store.header.id, paths: [], markers: [] },
        { fromNs, toNs, name },
      );
      this.#holds.splice(this.#holds.indexOf(hold), 1);
      this.#summarize();
    } catch (error) {
      this.problem = { ...toProblem(error), title: `“${name}” could not be kept` };
    }
  }

  #summarize(isWriting = true): void {
    const writer = isWriting ? { pid: process.pid, seenMs: Date.now() } : undefined;
    const { source } = this;
    this.#summarizedMs = performance.now();
    this.#summarizedSession = source.fold.sessions.at();
    const holds = this.#holds.map(({ fromNs, toNs, name }) => ({ fromNs, toNs, name }));
    const summary = summarize(source, { fromNs: source.fromNs, toNs: source.endNs });
    this.#attempt(() => this.shelf.writeSummary({ ...summary, writer, holds, isDemo: this.#isDemo }));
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
