import { findActionType, preemptionPolicies } from '../awp/manifest.ts';
import type { ActionSubmit } from '../awp/schemas/action.ts';
import type { PreemptionPolicy } from '../awp/schemas/common.ts';
import type { ActionType, WorldManifest } from '../awp/schemas/manifest.ts';

/** A submission with the manifest's defaults filled in. */
export interface Intent {
  declared: ActionType;
  /** Absent where the source does not show which one it is for. */
  embodiment: string | undefined;
  policy: PreemptionPolicy | undefined;
}

export function intentOf(manifest: WorldManifest, bound: string[], submit: ActionSubmit): Intent | undefined {
  const declared = findActionType(manifest, submit.type);
  return (
    declared && {
      declared,
      embodiment: submit.embodiment_id ?? (bound.length === 1 ? bound[0] : undefined),
      policy: submit.preempt ?? preemptionPolicies(declared)[0],
    }
  );
}
