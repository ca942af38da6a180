import type { TimeRange } from '../data/time-range.ts';
import type { SessionFold } from './session-fold.ts';

/** Remembers which session each connection served and when, also after the connection has closed. */
export class SessionOwners {
  private readonly terms = new Map<number, { fromNs: number; session: SessionFold }[]>();
  private readonly streams = new Map<number, { timeNs: number; control: number }>();

  serve(connection: number, fromNs: number, session: SessionFold): void {
    this.terms.set(connection, [...(this.terms.get(connection) ?? []), { fromNs, session }]);
  }

  attachStream(connection: number, timeNs: number, control: number): void {
    this.streams.set(connection, { timeNs, control });
  }

  /** What a connection carries before its first session is that session's handshake. */
  ownerAt(connection: number, timeNs: number): SessionFold | undefined {
    const terms = this.terms.get(this.streams.get(connection)?.control ?? connection) ?? [];
    return (terms.findLast(({ fromNs }) => fromNs <= timeNs) ?? terms[0])?.session;
  }

  /** The times of the records that tie streams to these sessions. */
  streamEvidence(sessions: SessionFold[]): number[] {
    return [...this.streams.values()]
      .filter(({ control, timeNs }) => sessions.some((each) => each === this.ownerAt(control, timeNs)))
      .map(({ timeNs }) => timeNs);
  }
}

/** Of sessions in the order of their opening, those that run at the same time as another within the range. */
export function overlapping(
  sessions: SessionFold[],
  { fromNs, toNs }: TimeRange = { fromNs: 0, toNs: Infinity },
): SessionFold[] {
  const within = sessions.filter(({ facts, lastNs }) => facts.openedNs <= toNs && lastNs >= fromNs);
  let reachedNs = -Infinity;
  return within.filter(({ facts, lastNs }, index) => {
    const overlaps = facts.openedNs < reachedNs || (within[index + 1]?.facts.openedNs ?? Infinity) < lastNs;
    reachedNs = Math.max(reachedNs, lastNs);
    return overlaps;
  });
}
