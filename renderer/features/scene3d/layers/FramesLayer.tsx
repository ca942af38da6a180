import { useCallback } from 'react';
import { Vector3 } from 'three';
import { TF_CHANNEL } from '#shared/codecs/transforms.ts';
import { useChannel } from '../../../sdk/frames.ts';
import { originOf } from '../stage/shapes.ts';
import { themeColor, type Sketch } from '../stage/sketch.ts';
import { Sketched } from '../stage/Sketched.tsx';

/** x, y and z in the usual order of hues, with pink for x since red is for faults. */
const AXIS_TOKENS = ['series-6', 'series-3', 'series-1'];

function paintFrames(sketch: Sketch, hasNames: boolean): void {
  const { fixed, fixedFrom, edges } = sketch.read('tree');
  const colors = AXIS_TOKENS.map(themeColor);
  const linkColor = themeColor('muted');
  for (const [frame, matrix] of fixedFrom) {
    const origin = originOf(matrix);
    const length = sketch.markerM * (frame === fixed ? 2 : 1) * (hasNames ? 1.2 : 0.6);
    colors.forEach((color, axis) =>
      sketch.line('bold', origin, new Vector3().setComponent(axis, length).applyMatrix4(matrix), color),
    );
    // A line from the fixed frame to everything in it would say nothing.
    const parent = edges.get(frame)?.parent ?? fixed;
    const parentMatrix = parent === fixed ? undefined : fixedFrom.get(parent);
    if (parentMatrix) sketch.line('thin', originOf(parentMatrix), origin, linkColor);
    // The origin of the fixed frame may be far from all that matters, as that of a map is.
    if (frame !== fixed) sketch.bounds.expandByPoint(origin);
    if (hasNames)
      sketch.label({
        id: `frame/${frame}`,
        text: frame,
        at: origin.clone().setZ(origin.z + length),
        rank: 'optional',
      });
  }
}

export function FramesLayer({ hasNames }: { hasNames: boolean }) {
  const painter = useCallback((sketch: Sketch) => paintFrames(sketch, hasNames), [hasNames]);
  return <Sketched name="Frames" channel={useChannel(TF_CHANNEL)} painter={painter} />;
}
