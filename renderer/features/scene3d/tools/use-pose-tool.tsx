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
  const [progress, setProgress] = useState<{ pick: typeof pick; pressed?: Vector3; pose?: Pose }>();
  const { pressed, pose } = progress?.pick === pick ? (progress ?? {}) : {};
  const frame = pick?.pose.frame ?? fixedFrame;

  const painter = useCallback(
    (sketch: Sketch) => {
      const fixedFromFrame = sketch.place(frame);
      if (fixedFromFrame && pose)
        poseMarker(sketch, fixedFromFrame.multiply(toMatrix(pose)), true, themeColor('accent'));
    },
    [frame, pose],
  );
  if (!pick) return undefined;

  const pointAt = ({ ray, slack }: Pointer) => {
    const fixedFromFrame = stage.sceneContext.tree.fixedFrom.get(frame);
    if (!fixedFromFrame) return undefined;
    return (
      surfaceAlong(stage.layers, ray, slack)?.point ??
      levelAlong(ray, fixedFromFrame, pick.pose.p_m?.[2] ?? 0)
    );
  };
  const poseAt = (pointer: Pointer) => {
    const fixedFromFrame = stage.sceneContext.tree.fixedFrom.get(frame);
    const point = pressed ?? pointAt(pointer);
    if (!fixedFromFrame || !point) return undefined;
    const level = poseIn(frame, fixedFromFrame, { point, q: pick.pose.q });
    const towards =
      pressed && pointer.isDragging ? levelAlong(pointer.ray, fixedFromFrame, level.p_m[2]) : undefined;
    return towards ? poseIn(frame, fixedFromFrame, { point, towards }) : level;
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
