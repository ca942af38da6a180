import type { SourceId } from '#shared/api/engine.ts';
import { findActionType } from '#shared/awp/manifest.ts';
import type { Pose } from '#shared/awp/schemas/common.ts';
import { fieldFor } from '#shared/forms/field.ts';
import { initialParams, type Subject } from '#shared/forms/initial-value.ts';
import { isObject, valueAt } from '#shared/base/json.ts';
import { patchSource, sourceState, type Draft, type SourceState } from './source.ts';

/** The bound embodiments that offer an action type. */
export const embodimentsOffering = ({ world, moment }: SourceState, type: string): string[] =>
  world?.manifest.embodiments
    .filter(
      ({ id, action_types }) => moment?.session?.embodiments.includes(id) && action_types.includes(type),
    )
    .map(({ id }) => id) ?? [];

/** The frame that a new pose is written in: that of the embodiment's envelope, else the root of the tree. */
export function defaultFrame({ moment }: SourceState, embodiment: string | undefined): string | undefined {
  const { envelopes = [], frameTree } = moment?.session ?? {};
  const envelope = envelopes.find((candidate) => candidate.embodiment === embodiment);
  return envelope?.spatial?.frame ?? frameTree?.frames.find(({ parent }) => parent === null)?.id;
}

export function newDraft(state: SourceState, type: string, subject?: Subject): Draft {
  const manifest = state.world?.manifest;
  const [embodiment_id] = embodimentsOffering(state, type);
  const field = manifest && fieldFor(findActionType(manifest, type)?.params_schema, manifest);
  return {
    type,
    embodiment_id,
    params: field ? initialParams(field, { frame: defaultFrame(state, embodiment_id), subject }) : {},
  };
}

/** Puts an action into the console for the user to look over and send; `subject` is the entity it is aimed at. */
export function composeAction(id: SourceId, type: string, subject?: Subject): void {
  const state = sourceState(id);
  patchSource(id, { draft: newDraft(state, type, subject), posePick: undefined });
  state.dock?.focus('actions');
}

/** Puts an earlier action or a preset into the console, on an embodiment that this session has. */
export function editDraft(id: SourceId, draft: Draft): void {
  const offering = embodimentsOffering(sourceState(id), draft.type);
  const embodiment_id = offering.find((embodiment) => embodiment === draft.embodiment_id) ?? offering[0];
  patchSource(id, { draft: { ...draft, embodiment_id }, posePick: undefined });
}

function withValueAt(container: unknown, [key, ...rest]: (string | number)[], value: unknown): unknown {
  if (key === undefined) return value;
  const child = withValueAt(valueAt(container, [key]), rest, value);
  if (typeof key === 'string') return { ...(isObject(container) && container), [key]: child };
  return Object.assign(Array.isArray(container) ? container.slice() : [], { [key]: child });
}

/** Answers the form's wish for a pose from the 3D view. */
export function finishPosePick(id: SourceId, pose: Pose): void {
  const { draft, posePick } = sourceState(id);
  if (!draft || !posePick) return;
  patchSource(id, {
    draft: { ...draft, params: withValueAt(draft.params, posePick.keys, pose) as Draft['params'] },
    posePick: undefined,
  });
}
