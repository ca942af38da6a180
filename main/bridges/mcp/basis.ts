import type { ActionIntent } from '#shared/api/link.ts';
import { approvalTimeoutMs, findActionType, preemptionPolicies } from '#shared/awp/manifest.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { World } from './catalogue.ts';

/** As good a guess as any. */
const QUEUE_WAIT_MS = 60_000;
const TRANSIT_MS = 1000;

/** Whether something other than the basis's age guards the action: a person's approval, or the operator's flag. */
export const mayOmitBasis = (manifest: WorldManifest, type: string, world: World): boolean =>
  world.omitsStaleBasis || findActionType(manifest, type)?.requires_approval === true;

/**
 * Why the world would refuse an observation of this age, if it would. It checks a basis on arrival, and again when
 * the action starts (AWP-SAF-013). A newer frame, which the assistant never saw, is not cited in its place.
 */
export function basisObjection(
  manifest: WorldManifest,
  { type, preempt }: ActionIntent,
  { ageMs, isBusy }: { ageMs: number; isBusy: boolean },
): string | undefined {
  const { max_basis_age_ms: limitMs } = manifest.safety_policy;
  const declared = findActionType(manifest, type);
  if (limitMs === undefined || !declared) return undefined;
  const leftMs = limitMs - Math.min(TRANSIT_MS, limitMs / 2) - ageMs;
  const rule = `The world takes no basis older than ${limitMs} ms`;
  if (leftMs < 0) return `${rule}, and this one is too old to be sure of arriving in time.`;
  if (declared.requires_approval && leftMs < approvalTimeoutMs(manifest))
    return `${rule}, and an approval may take longer.`;
  const mayQueue = isBusy && (preempt ?? preemptionPolicies(declared)[0]) === 'queue';
  return mayQueue && leftMs < QUEUE_WAIT_MS ? `${rule}, and the action may queue for longer.` : undefined;
}

/** What an assistant can do about a world that refused its basis. */
export const staleAdvice = ({ name }: World): string =>
  `Call observe, and then act at once. If you cannot act that fast, tell the user: only they can lift this check, with --omit-stale-basis ${name}.`;
