import { useCallback, useState } from 'react';
import { Matrix4, type Vector3 } from 'three';
import { formatPosition } from '../../../sdk/views/entity-look.ts';
import { Facts } from '../../../ui/messages.tsx';
import { ring } from '../stage/shapes.ts';
import { themeColor, type Sketch } from '../stage/sketch.ts';
import { useStage } from '../stage/use-stage.ts';
import { levelAlong, surfaceAlong } from './picking.ts';
import type { Pointer, Tool } from './tool.ts';

interface End {
  point: Vector3;
  name: string;
}

const lengthOf = (from: End, to: End) => `${from.point.distanceTo(to.point).toFixed(3)} m`;

function paintMeasure(sketch: Sketch, from: End | undefined, to: End | undefined): void {
  const color = themeColor('warn');
  for (const end of [from, to]) if (end) ring(sketch, 'over', end.point, sketch.markerM / 8, color);
  if (!from || !to) return;
  sketch.line('over', from.point, to.point, color);
  const at = from.point.clone().lerp(to.point, 0.5);
  sketch.label({ id: 'measure/', text: lengthOf(from, to), tone: 'warn', at, rank: 'pointed' });
}

/** Two clicks give a distance; a third starts again. */
export function useMeasureTool(isActive: boolean, stop: () => void): Tool {
  const stage = useStage();
  const [ends, setEnds] = useState<End[]>([]);
  const [hovered, setHovered] = useState<End>();
  if (!isActive && (ends.length > 0 || hovered)) {
    setEnds([]);
    setHovered(undefined);
  }

  const endAt = ({ ray, slack }: Pointer): End | undefined => {
    const ground = levelAlong(ray, new Matrix4(), [0, 0, 0], 'z');
    return surfaceAlong(stage.layers, ray, slack) ?? (ground && { point: ground, name: 'the ground' });
  };
  const describe = (end: End | undefined) => {
    const inFixed = end?.point.clone().applyMatrix4(stage.sceneContext.stageFromFixed.clone().invert());
    return inFixed && `${formatPosition(inFixed.toArray())} on ${end?.name}`;
  };
  const [from, to] = [...ends, hovered];
  return {
    cursor: 'crosshair',
    painter: useCallback((sketch: Sketch) => paintMeasure(sketch, from, to), [from, to]),
    hint: (
      <>
        <span>{ends.length < 2 ? 'Click two points to measure.' : 'Click to start again.'} Esc stops.</span>
        {from && (
          <Facts facts={{ From: describe(from), To: describe(to), Distance: to && lengthOf(from, to) }} />
        )}
      </>
    ),
    move: (pointer) =>
      setHovered(pointer && !pointer.isDragging && ends.length < 2 ? endAt(pointer) : undefined),
    release(pointer) {
      const end = pointer.isDragging ? undefined : endAt(pointer);
      if (!end) return;
      setEnds(ends.length === 1 ? [...ends, end] : [end]);
      setHovered(undefined);
    },
    cancel: stop,
  };
}
