import type { InputSample } from '#shared/control/teleop/input-sample.ts';
import type { Controls } from '../../awp/link/controls.ts';

export const LEAST_STALE_MS = 250;

/** The frame that the operator drives by: the one on screen, where the window says which that is. */
export function drivingView(
  controls: Controls,
  channel: string,
  { shownNs = Infinity }: Pick<InputSample, 'shownNs'>,
) {
  const latest = controls.latest(channel);
  if (!latest) return { capturedNs: undefined, ageMs: Infinity, isStale: true };
  const capturedNs = Math.min(latest.frame.ts_mono_ns, shownNs);
  const ageMs = controls.ageMs(capturedNs);
  // The world would refuse an intent on an older frame (AWP-SAF-013), so nobody drives by one.
  const { max_basis_age_ms = Infinity } = controls.terms.manifest.safety_policy;
  const limitMs = Math.min(Math.max(latest.staleAfterMs, LEAST_STALE_MS), max_basis_age_ms);
  return { capturedNs, ageMs, isStale: !(ageMs <= limitMs) };
}
