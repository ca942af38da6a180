import { findActionType, preemptionPolicies } from './manifest.ts';
import type { ActionSubmit } from './schemas/action.ts';
import type { WorldManifest } from './schemas/manifest.ts';

/** As good a guess as any at how long an action queues. */
export const QUEUE_WAIT_MS = 60_000;

/** What an action may wait for before it starts, at which point its basis is checked again (AWP-SAF-013). */
export function waitOf(
  manifest: WorldManifest,
  { type, preempt }: Pick<ActionSubmit, 'type' | 'preempt'>,
): 'approval' | 'queue' | undefined {
  const declared = findActionType(manifest, type);
  if (declared?.requires_approval) return 'approval';
  return declared && (preempt ?? preemptionPolicies(declared)[0]) === 'queue' ? 'queue' : undefined;
}
