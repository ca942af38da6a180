import type { TimeRange } from '../data/time-range.ts';
import type { Extent } from './timeline.ts';
import { overlaps } from './losses.ts';

/** How another source's time relates to this one's: this time = other time + `offsetNs`. */
export interface Alignment {
  by: keyof typeof ALIGNMENTS;
  offsetNs: number;
}

export const ALIGNMENTS = {
  session: { title: 'session clock', meaning: 'Both hold the same session, so they share its clock.' },
  wall: {
    title: 'wall clock',
    meaning:
      'Each says when it began. They agree only as well as the clocks of the machines that wrote them.',
  },
  start: {
    title: 'their starts',
    meaning:
      'They were made at different times, so they are drawn from a common start. No order between them is implied.',
  },
  manual: { title: 'manual offset', meaning: 'You set the offset; nothing in the sources supports it.' },
};

const startOf = ({ fromNs, sessions }: Extent) => Math.max(fromNs, sessions[0]?.openedNs ?? 0);

/** Nothing where the two have no clock in common. No order between their records may then be implied. */
export function align(own: Extent, other: Extent): Alignment | undefined {
  if (own.time === 'synthetic' || other.time === 'synthetic') return undefined;
  for (const { id, offsetNs } of own.sessions) {
    const shared = other.sessions.find((session) => session.id === id && id !== '');
    if (!shared) continue;
    if (offsetNs !== undefined && shared.offsetNs !== undefined)
      return { by: 'session', offsetNs: shared.offsetNs - offsetNs };
    // Two logs of one lockstep session count the same simulated time from its start.
    if (own.time === 'simulated' && other.time === 'simulated') return { by: 'session', offsetNs: 0 };
  }
  if (!own.wall || !other.wall) return undefined;
  const offsetNs = Math.round((other.wall.zeroMs - own.wall.zeroMs) * 1e6);
  // On one wall clock, runs that never met would be slivers at the two ends of the timeline.
  return overlaps(own, { fromNs: other.fromNs + offsetNs, toNs: other.toNs + offsetNs })
    ? { by: 'wall', offsetNs }
    : { by: 'start', offsetNs: startOf(own) - startOf(other) };
}

/** What is known of the end of a source that grows is behind by up to this much. */
const GROWTH_LAG_NS = 1e9;

/** A moment of one source, in another. */
export type OtherMoment =
  | { standing: 'within'; cursor: number | 'live'; distanceNs?: never }
  /** The moment lies this far before the other's start, or after its end. */
  | { standing: 'before' | 'after'; distanceNs: number; cursor?: never }
  | { standing: 'unaligned'; cursor?: never; distanceNs?: never };

/** `isPresent` says that the moment is the end of a source that grows. */
export function momentIn(
  other: TimeRange & { isGrowing: boolean },
  alignment: Alignment | undefined,
  { timeNs: ownNs, isPresent }: { timeNs: number; isPresent: boolean },
): OtherMoment {
  if (!alignment) return { standing: 'unaligned' };
  const timeNs = Math.round(ownNs - alignment.offsetNs);
  if (timeNs < other.fromNs) return { standing: 'before', distanceNs: other.fromNs - timeNs };
  const lagNs = other.isGrowing ? GROWTH_LAG_NS : 0;
  if (timeNs > other.toNs + lagNs) return { standing: 'after', distanceNs: timeNs - other.toNs };
  const isOnOneClock = alignment.by === 'wall' || alignment.by === 'session';
  const isLive = isPresent && isOnOneClock && other.isGrowing && timeNs > other.toNs - lagNs;
  return { standing: 'within', cursor: isLive ? 'live' : timeNs };
}
