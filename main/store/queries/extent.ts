import type { Extent } from '#shared/api/timeline.ts';
import { failuresOf } from '#shared/model/outcome.ts';
import { timeKind, wallZero } from '#shared/model/wall-time.ts';
import type { Source } from '../source.ts';

const LISTED_SESSIONS = 16;
const FIRST_VIEW_WITHIN_NS = 2e9;

export function extentOf({ store, fold, fromNs }: Source, toNs: number, withFailure = false): Extent {
  const firstTimes = store.channels.map(({ track }) => track.timeAt(track.firstIndex) ?? Infinity);
  const openedNs = Math.max(fromNs, fold.sessions.neighbour(-1, 1) ?? 0);
  const promptTimes = firstTimes.filter((timeNs) => timeNs < openedNs + FIRST_VIEW_WITHIN_NS);
  return {
    fromNs,
    toNs,
    wall: wallZero(fold, store.header.epochNs),
    time: timeKind(fold),
    sessions: fold.sessions
      .upTo(toNs, LISTED_SESSIONS)
      .map(({ id, facts, clock }) => ({ id, mode: facts.mode, offsetNs: clock.offsetNs })),
    firstViewNs: Math.min(toNs, Math.max(openedNs, ...promptTimes)),
    firstFailure: withFailure ? failuresOf(fold, { fromNs, toNs })[0] : undefined,
  };
}
