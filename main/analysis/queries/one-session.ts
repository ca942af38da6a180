// One session of a source that holds several, such as a tap's recording of many agents, as a source of its own.
import { mergeByTime } from '#shared/data/merge.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { Fold } from '#shared/model/fold.ts';
import { nameSessions } from '#shared/model/integrity-words.ts';
import { overlaps } from '#shared/model/losses.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import { declined, ProblemError, type Problem } from '#shared/base/problem.ts';
import { rowsIn } from '#shared/tables/history.ts';
import { Source } from '../../recording/source.ts';
import { mergeRaw } from '../../recording/store.ts';
import { pacer } from '../../system/time-slice.ts';

type Run = TimeRange & { timeNs: number };

function* ownRuns({ records }: SessionFold, afterNs: number): Generator<Run> {
  for (let row = Math.max(0, records.countUpTo('fromNs', afterNs) - 1), run; (run = records.row(row)); row++)
    yield { ...run, timeNs: run.fromNs };
}

function* commonRuns(
  { commonRecords }: Fold,
  { openedNs, lastNs }: SessionFold,
  afterNs: number,
): Generator<Run> {
  for (
    let row = commonRecords.countUpTo('timeNs', afterNs);
    commonRecords.get(row, 'timeNs') <= lastNs;
    row++
  ) {
    const timeNs = commonRecords.get(row, 'timeNs');
    if (timeNs >= openedNs || commonRecords.get(row, 'isLasting'))
      yield { timeNs, fromNs: timeNs, toNs: timeNs };
  }
}

/** A source with only one session's records, at their own times. It is empty until it has caught up. */
export class SessionView {
  readonly source: Source;
  readonly #whole: Source;
  readonly #openedNs: number;
  /** Every record of the session up to this time has been taken. */
  #reachedNs = -1;
  #knownGaps = 0;

  /** `isChecked: false` spares the rules, where nobody will see the findings. */
  constructor(whole: Source, session: SessionFold, { isChecked = true } = {}) {
    const { store, fold, files, scratchFolder } = (this.#whole = whole);
    this.#openedNs = session.openedNs;
    const header = { ...store.header, fromNs: Math.max(whole.fromNs, session.beganNs), gaps: [] };
    this.source = new Source(header, undefined, { files, scratchFolder, whole, isChecked });
    this.source.fold.checksEveryPayload = fold.checksEveryPayload;
  }

  /**
   * Takes the records that the whole has gained since the last call, which must have ended. Several views that catch
   * up together read each chunk once.
   */
  static async catchUp(views: SessionView[], signal: AbortSignal, onProgress?: () => void): Promise<void> {
    const pace = pacer(signal, onProgress);
    for (const { take } of mergeByTime(views.map((view) => view.#newRecords()))) {
      take();
      if (pace.isDue()) await pace.rest();
    }
  }

  close(): void {
    this.source.close();
  }

  *#newRecords(): Generator<{ timeNs: number; take: () => void }> {
    const { store, fold, endNs, fromNs: heldFromNs } = this.#whole;
    const session = fold.sessions.at(this.#openedNs);
    if (!session) return;
    const isOwn = (gap: TimeRange) => overlaps(gap, { fromNs: this.source.fromNs, toNs: session.endedNs });
    const { gaps, cuts } = fold.losses.stretches;
    for (const gap of gaps.slice(this.#knownGaps).filter(isOwn)) this.source.fold.markGap(gap);
    this.#knownGaps = gaps.length;
    // What is read from a written chunk stays valid while the source goes on growing.
    store.flush();
    const { tracks } = store;
    // Of the segments that were dropped, the oldest that is left has what matters.
    const carried =
      store.generation > 0 && this.#reachedNs < 0 ? this.#whole.contextAt(heldFromNs - 1, endNs) : [];
    const runs = mergeByTime([ownRuns(session, this.#reachedNs), commonRuns(fold, session, this.#reachedNs)]);
    for (const run of runs) {
      const toNs = Math.min(run.toNs, endNs);
      const copies = carried.filter(({ timeNs }) => timeNs >= run.fromNs && timeNs <= toNs);
      for (const records of [copies, mergeRaw(tracks, Math.max(run.fromNs - 1, this.#reachedNs), toNs)])
        for (const raw of records) {
          if (raw.timeNs <= this.#reachedNs) continue;
          this.#reachedNs = raw.timeNs;
          yield { timeNs: raw.timeNs, take: () => this.source.append(raw) };
        }
    }
    this.source.fold.reachEnd(
      this.source.endNs,
      cuts.filter(isOwn).map(({ detail }) => detail),
    );
  }
}

/**
 * The sessions in `rows`, each with a source that holds nothing of a session that ran beside it, and that is open until
 * the next is asked for. Such sessions share their chunks, so `viewsAtOnce` of them are taken apart in one pass.
 */
export async function* separateSessions(
  whole: Source,
  rows: number[],
  viewsAtOnce: number,
  signal: AbortSignal,
): AsyncGenerator<{ row: number; source: Source; session: SessionFold }> {
  const { sessions } = whole.fold;
  const mixed = new Set(sessions.overlapping());
  for (let at = 0; at < rows.length; at += viewsAtOnce) {
    const parts = rows.slice(at, at + viewsAtOnce).flatMap((row) => {
      const session = sessions.get(row);
      if (!session) return [];
      const view = mixed.has(row) ? new SessionView(whole, session, { isChecked: false }) : undefined;
      return { row, session, view };
    });
    const views = parts.flatMap(({ view }) => view ?? []);
    try {
      await SessionView.catchUp(views, signal);
      for (const { row, session, view } of parts)
        yield { row, source: view?.source ?? whole, session: view?.source.fold.sessions.at() ?? session };
    } finally {
      for (const view of views) view.close();
    }
  }
}

/** What `findSession` knows a session by: its id, or if an earlier one has that too, `id#number`. */
export const sessionRef = ({ fold: { sessions } }: Source, id: string, row: number) =>
  sessions.rowOf(id, 'oldest') === row ? id : `${id}#${row + 1}`;

/** Throws, with the ids that there are, if the source has no such session. */
export function findSession({ fold: { sessions } }: Source, id: string): SessionFold {
  const session = sessions.get(sessions.rowOf(id, 'oldest') ?? -1);
  if (session) return session;
  const [, plainId, number] = /^(.*)#(\d+)$/s.exec(id) ?? [];
  const numbered = number === undefined ? undefined : sessions.get(Number(number) - 1);
  if (numbered && numbered.id === plainId) return numbered;
  const rows = [...rowsIn(0, sessions.length)];
  throw new ProblemError({
    kind: 'invalid-input',
    title: `There is no session “${id}”`,
    detail: rows.length > 0 ? `The sessions are: ${nameSessions(sessions, rows)}.` : 'The source has none.',
  });
}

/** For work that takes one session: the one that is named, or the only one in the range, or the only one that acted. */
export function chooseSession(source: Source, range: TimeRange, id: string | undefined): SessionFold {
  if (id !== undefined) return findSession(source, id);
  const { sessions } = source.fold;
  const rows = Array.from(sessions.spansDuring(range), ({ row }) => row);
  const isAgent = (session: SessionFold | undefined) =>
    session?.factsAt(session.openedNs)?.embodiments.length;
  const [row, another] = rows.length > 1 ? rows.filter((each) => isAgent(sessions.get(each))) : rows;
  const session = another === undefined ? sessions.get(row ?? -1) : undefined;
  if (session) return session;
  if (rows.length === 0) throw declined('There is no session in that range');
  throw declined('There is more than one session', {
    detail: `They are: ${nameSessions(sessions, rows)}.`,
    advice: 'Choose one of them.',
    commandAdvice: 'Name one with --session ID.',
  });
}

/** Throws if sessions run at the same time, for work that would mix them. */
export function refuseOverlap(
  { fold: { sessions } }: Source,
  title: string,
  advice: Pick<Problem, 'advice' | 'commandAdvice'>,
  range?: TimeRange,
): void {
  const mixed = sessions.overlapping(range);
  const detail = `These run at the same time: ${nameSessions(sessions, mixed)}.`;
  if (mixed.length > 0) throw new ProblemError({ kind: 'invalid-input', title, detail, ...advice });
}

/** Lends `use` a source with only that session's records. Without a session it lends `whole`. */
export async function withSession<Result>(
  whole: Source,
  session: SessionFold | undefined,
  signal: AbortSignal,
  use: (source: Source) => Result | Promise<Result>,
): Promise<Result> {
  if (!session || whole.fold.sessions.length === 1) return use(whole);
  const view = new SessionView(whole, session);
  try {
    await SessionView.catchUp([view], signal);
    return await use(view.source);
  } finally {
    view.close();
  }
}
