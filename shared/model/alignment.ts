import type { Extent } from '../api/timeline.ts';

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
  manual: { title: 'manual offset', meaning: 'You set the offset; nothing in the sources supports it.' },
};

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
  return (
    own.wall &&
    other.wall && { by: 'wall', offsetNs: Math.round((other.wall.zeroMs - own.wall.zeroMs) * 1e6) }
  );
}
