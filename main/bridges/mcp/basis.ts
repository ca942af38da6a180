import type { ActionIntent } from '#shared/api/link.ts';
import { QUEUE_WAIT_MS, waitOf } from '#shared/awp/basis-wait.ts';
import { approvalTimeoutMs, findActionType } from '#shared/awp/manifest.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { NamedWorld } from './catalogue.ts';

const TRANSIT_MS = 1000;

/** Whether something other than the basis's age guards the action: a person's approval, or the operator's flag. */
export const mayOmitBasis = (manifest: WorldManifest, type: string, world: NamedWorld): boolean =>
  world.omitsStaleBasis || findActionType(manifest, type)?.requires_approval === true;

/**
 * Why the world would refuse an observation of this age, if it would. It checks a basis on arrival, and again when
 * the action starts (AWP-SAF-013). A newer frame, which the assistant never saw, is not cited in its place.
 */
export function basisObjection(
  manifest: WorldManifest,
  intent: ActionIntent,
  { ageMs, isBusy }: { ageMs: number; isBusy: boolean },
): string | undefined {
  const { max_basis_age_ms: limitMs } = manifest.safety_policy;
  if (limitMs === undefined) return undefined;
  const wait = waitOf(manifest, intent);
  const leftMs = limitMs - Math.min(TRANSIT_MS, limitMs / 2) - ageMs;
  const rule = `The world takes no basis older than ${limitMs} ms`;
  if (leftMs < 0) return `${rule}, and this one is too old to be sure of arriving in time.`;
  if (wait === 'approval' && leftMs < approvalTimeoutMs(manifest))
    return `${rule}, and an approval may take longer.`;
  const mayQueue = isBusy && wait === 'queue';
  return mayQueue && leftMs < QUEUE_WAIT_MS ? `${rule}, and the action may queue for longer.` : undefined;
}

/** What an assistant can do about a world that refused its basis. */
export const staleAdvice = ({ name }: NamedWorld): string =>
  `Call observe, and then act at once. If you cannot act that fast, tell the user: only they can lift this check, with --omit-stale-basis ${name}.`;
