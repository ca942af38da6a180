import { useCallback } from 'react';
import { Vector3 } from 'three';
import { hasKind } from '#shared/codecs/registry.ts';
import { TF_CHANNEL } from '#shared/codecs/transforms.ts';
import { useChannel } from '../../../sdk/frames.ts';
import { Labelled, Select } from '../../../ui/inputs.tsx';
import type { LayerKind, LayerMenuProps } from '../stage/layer-kind.ts';
import { originOf } from '../stage/shapes.ts';
import { themeColor, type Sketch } from '../stage/sketch.ts';
import { Sketched } from '../stage/Sketched.tsx';
import { useStageFact } from '../stage/use-stage.ts';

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

function FramesLayer({ hasNames }: { hasNames: boolean }) {
  const painter = useCallback((sketch: Sketch) => paintFrames(sketch, hasNames), [hasNames]);
  return <Sketched name="Frames" channel={useChannel(TF_CHANNEL)} painter={painter} />;
}

function FixedFrameChoice({ setParams }: LayerMenuProps) {
  const roots = useStageFact((facts) => facts.roots);
  const fixedFrame = useStageFact((facts) => facts.fixedFrame);
  return (
    roots.length > 1 && (
      <Labelled label="Fixed frame">
        <Select
          label="Fixed frame"
          value={fixedFrame}
          options={roots}
          onChange={(root) => setParams({ fixedFrame: root })}
        />
      </Labelled>
    )
  );
}

export const frames: LayerKind = {
  group: 'Guides',
  list: ({ channels }) => [
    {
      key: 'frames',
      title: 'Frames',
      isOnByDefault: true,
      render: (_, isOn) => <FramesLayer hasNames={isOn('frame-names')} />,
    },
    {
      key: 'frame-names',
      title: 'Frame names',
      isOnByDefault: !channels.some((channel) => hasKind(channel, 'scene')),
    },
  ],
  Options: FixedFrameChoice,
};
