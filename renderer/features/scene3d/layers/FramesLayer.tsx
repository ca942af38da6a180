import { useCallback } from 'react';
import { Vector3 } from 'three';
import { hasKind } from '#shared/codecs/registry.ts';
import { TF_CHANNEL } from '#shared/codecs/transforms.ts';
import { signed, UP_AXES } from '#shared/model/up-axis.ts';
import { useChannel } from '../../../sdk/frames.ts';
import { AXIS_TOKENS } from '../../../ui/colors.ts';
import { Labelled, Select } from '../../../ui/inputs.tsx';
import { APART_M } from '../stage/footing.ts';
import type { LayerKind, LayerMenuProps } from '../stage/layer-kind.ts';
import { originOf } from '../stage/shapes.ts';
import { themeColor, type Sketch } from '../stage/sketch.ts';
import { Sketched } from '../stage/Sketched.tsx';
import { useStageFact } from '../stage/use-stage.ts';
import { useUpAxis } from '../stage/use-up-axis.ts';

function paintFrames(sketch: Sketch, hasNames: boolean): void {
  const { fixed, stageFrom, edges } = sketch.read('tree');
  const colors = AXIS_TOKENS.map(themeColor);
  const linkColor = themeColor('muted');
  // The last frame is the deepest, and so on the robot. The origin of a map may be on another part of the Earth.
  const deepest = originOf([...stageFrom.values()].at(-1) ?? sketch.read('stageFromFixed'));
  const isNear = (point: Vector3) => point.distanceTo(deepest) < APART_M;
  for (const [frame, matrix] of stageFrom) {
    const origin = originOf(matrix);
    if (!isNear(origin)) continue;
    const length = sketch.markerM * (frame === fixed ? 2 : 1) * (hasNames ? 1.2 : 0.6);
    colors.forEach((color, axis) =>
      sketch.line('bold', origin, new Vector3().setComponent(axis, length).applyMatrix4(matrix), color),
    );
    // A line from the fixed frame to everything in it would say nothing.
    const parent = edges.get(frame)?.parent ?? fixed;
    const parentMatrix = parent === fixed ? undefined : stageFrom.get(parent);
    if (parentMatrix && isNear(originOf(parentMatrix)))
      sketch.line('thin', originOf(parentMatrix), origin, linkColor);
    // The origin of the fixed frame may be away from all that matters.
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

function FixedFrameOptions({ setParams }: LayerMenuProps) {
  const [up, chooseUp] = useUpAxis();
  const roots = useStageFact((facts) => facts.roots);
  const fixedFrame = useStageFact((facts) => facts.fixedFrame);
  const guessedUp = useStageFact((facts) => facts.guessedUp) ?? 'z';
  return (
    <>
      {roots.length > 1 && (
        <Labelled label="Fixed frame">
          <Select
            label="Fixed frame"
            value={fixedFrame}
            options={roots}
            onChange={(root) => setParams({ fixedFrame: root })}
          />
        </Labelled>
      )}
      <Labelled label="Up axis">
        <Select
          label="Up axis"
          value={up ?? ''}
          options={[
            { value: '', label: `Automatic (${signed(guessedUp)})` },
            ...UP_AXES.map((axis) => ({ value: axis, label: signed(axis) })),
          ]}
          onChange={chooseUp}
        />
      </Labelled>
    </>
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
  Options: FixedFrameOptions,
};
