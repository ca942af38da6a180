// The world's own `stop` action, which the robot guide names. It is no e-stop.
import { findActionType, preemptionPolicies } from '#shared/awp/manifest.ts';
import type { Controls } from '../../awp/link/controls.ts';

const STOP = 'stop';

/** The session's embodiments that it may stop. */
export function stoppableIn({ terms: { manifest, granted, embodiments } }: Controls): string[] {
  if (!granted.action_types.includes(STOP)) return [];
  return manifest.embodiments
    .filter(({ id, action_types }) => embodiments.includes(id) && action_types.includes(STOP))
    .map(({ id }) => id);
}

/** The stamp of the newest frame on any channel, for an intent that rests on no particular one. */
export function newestBasis(controls: Controls): number | undefined {
  const stamps = controls.terms.granted.channels.flatMap(
    ({ channel }) => controls.latest(channel)?.frame.ts_mono_ns ?? [],
  );
  return stamps.length > 0 ? Math.max(...stamps) : undefined;
}

/** Its basis is the newest frame and not the one on screen, so no world refuses it as stale. */
export async function submitStop(controls: Controls): Promise<void> {
  const declared = findActionType(controls.terms.manifest, STOP);
  const preempt = declared && preemptionPolicies(declared).includes('replace') ? 'replace' : undefined;
  const intent = { type: STOP, params: {}, preempt, basis_ts_mono_ns: newestBasis(controls) } as const;
  await Promise.all(stoppableIn(controls).map((id) => controls.submit({ ...intent, embodiment_id: id }, {})));
}
