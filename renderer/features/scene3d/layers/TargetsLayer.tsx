import { use, useCallback } from 'react';
import { words } from '#shared/base/format.ts';
import { findPositions } from '#shared/codecs/positions.ts';
import { toMatrix } from '#shared/awp/transform-matrix.ts';
import { defaultFrame } from '../../../sdk/draft.ts';
import { TargetActionContext } from '../../../sdk/panel.ts';
import { useSelectedAction } from '../../../sdk/selected-action.ts';
import { useSource, type Draft } from '../../../sdk/source.ts';
import { ACTION_LOOK } from '../../../ui/action-look.ts';
import type { Tone } from '../../../ui/messages.tsx';
import type { Label } from '../stage/label-layout.ts';
import { guide } from '../stage/layer-kind.ts';
import { originOf, outline, poseMarker } from '../stage/shapes.ts';
import { themeColor, type Sketch } from '../stage/sketch.ts';
import { Sketched } from '../stage/Sketched.tsx';

import { entityBox, findEntity, anchorOver } from '../stage/entity-boxes.ts';

const MAX_TARGETS = 64;

interface Aim extends Pick<Draft, 'type' | 'params'> {
  /** For positions that name no frame. */
  frame: string | undefined;
  note: string;
  tone: Tone;
  rank: Label['rank'];
}

/** Every pose, position and entity in an action's params. Only the first is labelled. */
function paintAim(sketch: Sketch, { type, params, frame, note, tone, rank }: Aim): void {
  const { positions, names } = findPositions(params);
  const color = themeColor(tone);
  const label = { id: `target/${note}`, text: type, note, tone, rank };
  for (const { p_m, q, frame: named = frame } of positions.filter((it) => it.isPlace).slice(0, MAX_TARGETS)) {
    const stageFromPose = sketch.place(named)?.multiply(toMatrix({ p_m, q: q ?? [0, 0, 0, 1] }));
    if (!stageFromPose) continue;
    poseMarker(sketch, stageFromPose, q !== undefined, color);
    sketch.label({
      ...label,
      radiusM: 0.7 * sketch.markerM,
      at: originOf(stageFromPose).add({ x: 0, y: 0, z: sketch.markerM }),
    });
  }
  for (const name of names.slice(0, MAX_TARGETS)) {
    const box = entityBox(sketch, findEntity(sketch, name));
    if (!box) continue;
    outline(sketch, 'over', box.stageFromUnit, color);
    sketch.label({ ...label, text: `${type} ${name}`, ...anchorOver(box) });
  }
}

/** Where the selected action is aimed, and the one that is being written. */
function TargetsLayer() {
  const action = useSelectedAction();
  const draft = useSource((state) => state.draft);
  const actionFrame = useSource((state) => defaultFrame(state, action?.submit.embodiment_id));
  const draftFrame = useSource((state) => defaultFrame(state, draft?.embodiment_id));
  const asked = use(TargetActionContext);
  const askedFrame = useSource((state) => defaultFrame(state, asked?.embodiment_id));
  const painter = useCallback(
    (sketch: Sketch) => {
      if (asked) {
        paintAim(sketch, { ...asked, frame: askedFrame, note: 'requested', tone: 'warn', rank: 'key' });
        return;
      }
      // The form still holds what it has just sent, and would draw over it.
      if (draft && JSON.stringify(draft.params) !== JSON.stringify(action?.submit.params))
        paintAim(sketch, { ...draft, frame: draftFrame, note: 'draft', tone: 'muted', rank: 'optional' });
      if (!action) return;
      const { state } = action.latest;
      paintAim(sketch, {
        ...action.submit,
        frame: actionFrame,
        note: words(state),
        tone: ACTION_LOOK[state].tone,
        rank: 'key',
      });
    },
    [action, actionFrame, asked, askedFrame, draft, draftFrame],
  );
  return <Sketched name="Action targets" painter={painter} />;
}

export const targets = guide('targets', 'Action targets', <TargetsLayer />, { needsAwp: true });
