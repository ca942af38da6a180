import type { FileSession, SessionPage, SessionRow, SessionSearch } from '#shared/data/file-sessions.ts';
import { rowsIn } from '#shared/tables/history.ts';
import type { Source } from '../recording/source.ts';
import { sessionRef } from './queries/one-session.ts';

function labelOf({ fold }: Source, row: number): Omit<FileSession, 'ref'> | undefined {
  const session = fold.sessions.get(row);
  if (!session) return undefined;
  const { id, agent, state } = session.facts;
  // One that has handed its embodiment over is still known by it.
  const embodiments = session.factsAt(session.openedNs)?.embodiments ?? [];
  const span = { fromNs: session.openedNs, toNs: session.lastNs };
  return { number: row + 1, id, agent, embodiments, ...span, isLost: state === 'lost' };
}

export function describeSession(source: Source, row: number): FileSession | undefined {
  const label = labelOf(source, row);
  return label && { ...label, ref: sessionRef(source, label.id, row) };
}

type Outcome = Pick<SessionRow, 'actions' | 'failed'>;

/** Of each session that has actions, by when it opened. */
function outcomesOf({ fold: { actions }, endNs }: Source): Map<number, Outcome> {
  const outcomes = new Map<number, Outcome>();
  const count = (openedNs: number, what: keyof Outcome) => {
    const outcome = outcomes.get(openedNs) ?? { actions: 0, failed: 0 };
    outcome[what] += 1;
    outcomes.set(openedNs, outcome);
  };
  for (const row of rowsIn(0, actions.countAt(endNs))) count(actions.sessionOpenedNs(row), 'actions');
  for (const failure of actions.failuresDuring({ fromNs: 0, toNs: endNs }))
    count(failure.sessionOpenedNs, 'failed');
  return outcomes;
}

/** Lists and searches a source's sessions. What it works out is kept until the source grows. */
export class SessionList {
  readonly #source: Source;
  #known: { endNs: number; outcomes: Map<number, Outcome>; texts?: string[] } | undefined;

  constructor(source: Source) {
    this.#source = source;
  }

  find({ search, start, count }: SessionSearch): SessionPage {
    const { fold, endNs } = this.#source;
    if (this.#known?.endNs !== endNs) this.#known = { endNs, outcomes: outcomesOf(this.#source) };
    const known = this.#known;
    const rowOf = (row: number): SessionRow[] => {
      const label = labelOf(this.#source, row);
      return label ? [{ ...label, actions: 0, failed: 0, ...known.outcomes.get(label.fromNs) }] : [];
    };
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    let rows = [...rowsIn(0, fold.sessions.length)];
    if (words.length > 0) {
      const texts = (known.texts ??= rows.map((row) => rowOf(row).map(textOf).join()));
      rows = rows.filter((row) => words.every((word) => texts[row]?.includes(word)));
    }
    return { total: rows.length, start, rows: rows.slice(start, start + count).flatMap(rowOf) };
  }
}

const textOf = ({ number, id, agent, embodiments, failed, isLost }: SessionRow) =>
  [`#${number}`, id, agent, ...embodiments, failed > 0 ? 'failed' : '', isLost ? 'lost' : '']
    .join(' ')
    .toLowerCase();
