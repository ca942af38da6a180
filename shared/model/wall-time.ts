import type { Extent } from './timeline.ts';
import type { Fold } from './fold.ts';

/** The wall time of a source's time 0. In a log only a streaming session's `clock_anchor` tells it (AWP-CLK-002). */
export function wallZero(fold: Fold, epochNs: bigint): Extent['wall'] {
  if (epochNs > 0n) return { zeroMs: Number(epochNs / 1000n) / 1000, from: 'recorder' };
  const session = fold.sessions.get(0);
  if (!session || timeKind(fold) !== 'session') return undefined;
  const zeroMs = Date.parse(session.facts.clockAnchor ?? '');
  return zeroMs > 0 ? { zeroMs: zeroMs + (session.clock.offsetNs ?? 0) / 1e6, from: 'world' } : undefined;
}

export function timeKind({ log, sessions }: Fold): Extent['time'] {
  if (!log) return 'arrival';
  if (log.format === 'trace') return 'synthetic';
  return sessions.at()?.facts.mode === 'lockstep' ? 'simulated' : 'session';
}
