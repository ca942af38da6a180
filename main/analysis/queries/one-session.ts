// Cuts one session out of a source that holds several, such as a tap's recording of many agents.
import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { Fold } from '#shared/model/fold.ts';
import { nameSessions } from '#shared/model/integrity-words.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import { overlapping } from '#shared/model/session-owners.ts';
import { ProblemError, type Problem } from '#shared/base/problem.ts';
import type { StudioRecord } from '#shared/data/records.ts';
import { decodeRecord } from '../../recording/entry-codec.ts';
import { Source } from '../../recording/source.ts';
import { mergeRaw } from '../../recording/store.ts';
import { pacer } from '../../system/time-slice.ts';

function belongsTo(fold: Fold, session: SessionFold): (record: StudioRecord) => boolean {
  const { openedNs } = session.facts;
  // A later session on the same connection has no `initialize` of its own.
  const greeting = [session.greetedNs, fold.exchanges.pairOf(session.greetedNs ?? -1, openedNs)];
  const headerNs = fold.logHeaders.at(openedNs);
  return (record) => {
    const { connection, timeNs } = record;
    if (timeNs === headerNs || greeting.includes(timeNs)) return true;
    const owner = fold.owners.ownerAt(connection, timeNs);
    if (owner) return owner === session;
    if (record.kind === 'frame') return fold.sessions.at(timeNs) === session;
    // What is on no connection concerns whoever is there, and an intervention holds until it is lifted.
    const isLasting = record.kind === 'studio' && record.event === 'intervention';
    return connection === 0 && (isLasting || timeNs >= openedNs) && timeNs <= session.lastNs;
  };
}

/** Throws, with the ids that there are, if the source has no such session. */
export function findSession({ fold }: Source, id: string): SessionFold {
  const sessions = fold.sessions.upTo(Infinity);
  const session = sessions.find((each) => each.id === id);
  if (session) return session;
  throw new ProblemError({
    kind: 'invalid-input',
    title: `There is no session “${id}”`,
    detail: sessions.length > 0 ? `The sessions are: ${nameSessions(sessions)}.` : 'The source has none.',
  });
}

/** Throws if sessions run at the same time, for work that would mix them. */
export function refuseOverlap(
  { fold }: Source,
  title: string,
  advice: Pick<Problem, 'advice' | 'commandAdvice'>,
  range?: TimeRange,
): void {
  const mixed = overlapping(fold.sessions.upTo(Infinity), range);
  const detail = `These run at the same time: ${nameSessions(mixed)}.`;
  if (mixed.length > 0) throw new ProblemError({ kind: 'invalid-input', title, detail, ...advice });
}

/** Lends `use` a source with only that session's records, at their own times. Without a session it lends `whole`. */
export async function withSession<Result>(
  whole: Source,
  session: SessionFold | undefined,
  signal: AbortSignal,
  use: (source: Source) => Result | Promise<Result>,
): Promise<Result> {
  const { store, fold, fromNs, endNs } = whole;
  if (!session || fold.sessions.countUpTo(Infinity) === 1) return use(whole);
  const range = { fromNs: Math.max(fromNs, session.beganNs), toNs: session.endedNs };
  const header = { ...store.header, fromNs: range.fromNs, gaps: fold.losses.gapsIn(range) };
  const cut = new Source(header, { scratch: join(tmpdir(), `${randomUUID()}.mcap`) }, whole.files);
  cut.fold.checksEveryPayload = fold.checksEveryPayload;
  cut.borrow = (sha256) => whole.borrow(sha256);
  try {
    // What is read from a written chunk stays valid while the source goes on growing.
    store.flush();
    const [isOwn, pace] = [belongsTo(fold, session), pacer(signal)];
    for (const records of [whole.contextAt(fromNs - 1, endNs), mergeRaw(store.tracks, fromNs - 1, endNs)]) {
      for (const raw of records) {
        if (isOwn(decodeRecord(raw))) cut.append(raw);
        if (pace.isDue()) await pace.rest();
      }
    }
    cut.store.flush();
    cut.fold.reachEnd(cut.endNs);
    if (cut.store.problem)
      throw new ProblemError({ ...cut.store.problem, title: 'There is no room to cut the session out' });
    return await use(cut);
  } finally {
    cut.store.close();
  }
}
