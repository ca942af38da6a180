import type { Fold } from './fold.ts';

/** The times of the records that a new fold needs, to go on from `timeNs` as this one does. */
export function evidenceAt(fold: Fold, timeNs: number): number[] {
  const newest = fold.sessions.at(timeNs);
  const others = [...fold.sessions.openAt(timeNs)].filter(({ openedNs }) => openedNs !== newest?.openedNs);
  const sessions = newest ? [...others, newest] : others;
  const times = [
    fold.log?.timeNs,
    fold.probeNs,
    fold.manifests.neighbour(timeNs + 1, -1),
    ...sessions.flatMap((session) => [
      fold.manifests.neighbour(session.openedNs + 1, -1),
      ...session.evidenceAt(timeNs),
      // Among several sessions, only its stream says whose a frame is.
      ...(others.length > 0 ? session.streams.column('timeNs') : []),
    ]),
    ...fold.actions.evidenceAt(timeNs),
    ...(newest?.facts.isShadow ? fold.driver.actions.evidenceAt(timeNs) : []),
    ...fold.operator.evidenceAt(timeNs),
    ...fold.usableFrames.evidenceAt(timeNs).filter((heldNs) => heldNs > (newest?.openedNs ?? 0)),
    ...fold.exchanges.unansweredAt(timeNs),
  ].flatMap((time) =>
    time === undefined || time > timeNs ? [] : [time, fold.exchanges.pairOf(time, timeNs) ?? time],
  );
  return [...new Set(times)];
}
