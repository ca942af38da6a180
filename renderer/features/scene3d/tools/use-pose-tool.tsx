import { useCallback, useState } from 'react';
import type { Vector3 } from 'three';
import type { Pose } from '#shared/awp/schemas/common.ts';
import { toMatrix } from '#shared/awp/transform-matrix.ts';
import { finishPosePick } from '../../../sdk/draft.ts';
import { patchSource, useSource, useSourceInfo } from '../../../sdk/source.ts';
import { formatPosition } from '../../../sdk/views/entity-look.ts';
import { poseMarker } from '../stage/shapes.ts';
import { themeColor, type Sketch } from '../stage/sketch.ts';
import { useStage, useStageFact } from '../stage/use-stage.ts';
import { levelAlong, poseIn, surfaceAlong } from './picking.ts';
import type { Pointer, Tool } from './tool.ts';

/** Answers a form's wish for a pose: a press gives the position, and a drag from there the heading. */
export function usePoseTool(): Tool | undefined {
  const { id } = useSourceInfo();
  const stage = useStage();
  const pick = useSource(({ posePick }) => posePick);
  const fixedFrame = useStageFact((facts) => facts.fixedFrame);
  const up = useStageFact((facts) => facts.up);
  const [progress, setProgress] = useState<{ pick: typeof pick; pressed?: Vector3; pose?: Pose }>();
  const { pressed, pose } = progress?.pick === pick ? (progress ?? {}) : {};
  const frame = pick?.pose.frame ?? fixedFrame;

  const painter = useCallback(
    (sketch: Sketch) => {
      const stageFromFrame = sketch.place(frame);
      if (stageFromFrame && pose)
        poseMarker(sketch, stageFromFrame.multiply(toMatrix(pose)), true, themeColor('accent'));
    },
    [frame, pose],
  );
  if (!pick) return undefined;

  const pointAt = ({ ray, slack }: Pointer) => {
    const stageFromFrame = stage.sceneContext.tree.stageFrom.get(frame);
    if (!stageFromFrame) return undefined;
    return (
      surfaceAlong(stage.layers, ray, slack)?.point ??
      levelAlong(ray, stageFromFrame, pick.pose.p_m ?? [0, 0, 0], up)
    );
  };
  const poseAt = (pointer: Pointer) => {
    const stageFromFrame = stage.sceneContext.tree.stageFrom.get(frame);
    const point = pressed ?? pointAt(pointer);
    if (!stageFromFrame || !point) return undefined;
    const level = poseIn(frame, stageFromFrame, { point, up, q: pick.pose.q });
    const towards =
      pressed && pointer.isDragging ? levelAlong(pointer.ray, stageFromFrame, level.p_m, up) : undefined;
    return towards ? poseIn(frame, stageFromFrame, { point, up, towards }) : level;
  };

  return {
    cursor: 'crosshair',
    takesDrag: true,
    painter,
    hint: (
      <>
        <span>
          Click to place <code>{pick.keys.join('.')}</code>, or drag to give it a heading. Esc cancels.
        </span>
        {pose && <span className="muted">{`${formatPosition(pose.p_m)} in ${frame}`}</span>}
      </>
    ),
    press: (pointer) => setProgress({ pick, pose, pressed: pointAt(pointer) }),
    move: (pointer) => setProgress({ pick, pressed, pose: pointer && poseAt(pointer) }),
    release(pointer) {
      const picked = poseAt(pointer);
      setProgress(undefined);
      if (picked) finishPosePick(id, picked);
    },
    cancel: () => patchSource(id, { posePick: undefined }),
  };
}
