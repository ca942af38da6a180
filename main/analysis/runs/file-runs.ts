// The runs of one source, each with a source that holds nothing of a session that ran beside it.
import type { TimeRange } from '#shared/data/time-range.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import { rowsIn } from '#shared/tables/history.ts';
import type { Source } from '../../recording/source.ts';
import { episodesOf, type Episode } from '../queries/episodes.ts';
import { separateSessions, sessionRef } from '../queries/one-session.ts';

/** Several files are read at once, so this is fewer than an export takes. */
const VIEWS_AT_ONCE = 32;

export interface FileRun {
  whole: Source;
  source: Source;
  /** Another program's MCAP has none, and is one run. */
  session?: SessionFold;
  ref?: string;
  episode: Episode;
  /** With the handshake and the waits around it, which its findings and losses are counted over. */
  outerRange: TimeRange;
}

function runsOfSession(whole: Source, source: Source, session: SessionFold, row: number): FileRun[] {
  const [episodes, ref] = [episodesOf(source, session), sessionRef(whole, session.id, row)];
  const lastNs = row === whole.fold.sessions.length - 1 ? whole.endNs : session.lastNs;
  return episodes.map((episode, at) => {
    const fromNs = at === 0 ? Math.max(whole.fromNs, session.beganNs) : episode.fromNs;
    const toNs = (episodes[at + 1]?.fromNs ?? lastNs + 1) - 1;
    return { whole, source, session, ref, episode, outerRange: { fromNs, toNs } };
  });
}

/** Of all its sessions, or of those in `rows`. A run's source is open until the next is asked for. */
export async function* fileRuns(
  whole: Source,
  signal: AbortSignal,
  rows = [...rowsIn(0, whole.fold.sessions.length)],
): AsyncGenerator<FileRun> {
  if (whole.foreign) {
    const span = { fromNs: whole.fromNs, toNs: whole.endNs };
    yield { whole, source: whole, episode: { ...span, number: 1 }, outerRange: span };
  }
  for await (const { row, source, session } of separateSessions(whole, rows, VIEWS_AT_ONCE, signal))
    yield* runsOfSession(whole, source, session, row);
}

/** Where a run begins, or a time of it lies, on the plot axis, which in lockstep is simulated time. */
export const startPlotNs = ({ session, episode }: FileRun, timeNs = episode.fromNs) =>
  session?.clock.startPlotNs(timeNs) ?? timeNs;
