import { useCallback, useRef } from 'react';
import { findPositions } from '#shared/payloads/positions.ts';
import { defaultFrame } from '../../../state/draft.ts';
import { query, useWatch } from '../../../state/query.ts';
import { sourceState, useSource, useSourceInfo, type Draft } from '../../../state/source.ts';
import { ACTION_LOOK } from '../../../ui/action-look.ts';
import { words } from '../../../ui/format.ts';
import type { Tone } from '../../../ui/messages.tsx';
import { toMatrix } from '../frames/placed-frames.ts';
import type { Label } from '../stage/label-layout.ts';
import { originOf, outline, poseMarker } from '../stage/shapes.ts';
import { themeColor, type Sketch } from '../stage/sketch.ts';
import { Sketched } from '../stage/Sketched.tsx';
import { useSketch } from '../stage/use-stage.ts';
import { entityBox, findEntity, topOf } from './entity-boxes.ts';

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
    const fixedFromPose = sketch.place(named)?.multiply(toMatrix({ p_m, q: q ?? [0, 0, 0, 1] }));
    if (!fixedFromPose) continue;
    poseMarker(sketch, fixedFromPose, q !== undefined, color);
    sketch.label({ ...label, at: originOf(fixedFromPose).add({ x: 0, y: 0, z: sketch.markerM }) });
  }
  for (const name of names.slice(0, MAX_TARGETS)) {
    const box = entityBox(sketch, findEntity(sketch, name));
    if (!box) continue;
    outline(sketch, 'over', box.fixedFromUnit, color);
    sketch.label({ ...label, text: `${type} ${name}`, at: topOf(box) });
  }
}

function SelectedAction() {
  const { id } = useSourceInfo();
  const submittedNs = useSource(({ selectedAction }) => selectedAction?.submittedNs);
  const { object, paint } = useSketch('Selected action');
  const shown = useRef('');
  useWatch(submittedNs, { on: submittedNs === undefined ? [] : 'control' }, async (cursor, isCurrent) => {
    const action = submittedNs === undefined ? undefined : await query(id, 'action', { submittedNs }, cursor);
    const content = `${action?.submittedNs}/${action?.latest.state}`;
    if (!isCurrent() || content === shown.current) return;
    shown.current = content;
    const aim = action && {
      ...action.submit,
      frame: defaultFrame(sourceState(id), action.submit.embodiment_id),
      note: words(action.latest.state),
      tone: ACTION_LOOK[action.latest.state].tone,
      rank: 'key' as const,
    };
    paint(aim && ((sketch) => paintAim(sketch, aim)));
  });
  return <primitive object={object} />;
}

function DraftAction() {
  const draft = useSource((state) => state.draft);
  const frame = useSource((state) => defaultFrame(state, state.draft?.embodiment_id));
  const painter = useCallback(
    (sketch: Sketch) =>
      draft && paintAim(sketch, { ...draft, frame, note: 'draft', tone: 'muted', rank: 'optional' }),
    [draft, frame],
  );
  return <Sketched name="Draft" painter={painter} />;
}

export function TargetsLayer() {
  return (
    <>
      <DraftAction />
      <SelectedAction />
    </>
  );
}
