import { useCallback } from 'react';
import { Vector3 } from 'three';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { hasLens, pointInView, readLens } from '#shared/codecs/kinds/lens.ts';
import { isPicture } from '#shared/codecs/registry.ts';
import { TF_CHANNEL } from '#shared/codecs/transforms.ts';
import { useChannel } from '../../../sdk/frames.ts';
import { cameraKeys, frameNamedBy, type LayerKind } from '../stage/layer-kind.ts';
import { originOf, polyline } from '../stage/shapes.ts';
import { themeColor, type Sketch } from '../stage/sketch.ts';
import { Sketched } from '../stage/Sketched.tsx';

function paintFrustum(sketch: Sketch, schema: Record<string, unknown>): void {
  const lens = readLens(schema);
  const stageFromCamera = sketch.place(frameNamedBy(schema));
  if (!stageFromCamera) return;
  const depth = (1.1 * sketch.markerM) / Math.max(1, lens.halfWidth, lens.halfHeight);
  const at = (right: number, down: number) =>
    new Vector3(...pointInView(lens, right, down, depth)).applyMatrix4(stageFromCamera);
  const color = themeColor('text');
  const corners = [at(-1, -1), at(1, -1), at(1, 1), at(-1, 1)];
  for (const corner of corners) sketch.line('faint', originOf(stageFromCamera), corner, color);
  polyline(sketch, 'thin', [...corners, at(-1, -1)], color);
  // The peak marks the top of the picture.
  polyline(sketch, 'thin', [at(-0.25, -1), at(0, -1.35), at(0.25, -1)], color);
}

function FrustumLayer({ channelId }: { channelId: string }) {
  const schema = useChannel(channelId)?.schema;
  const painter = useCallback((sketch: Sketch) => schema && paintFrustum(sketch, schema), [schema]);
  return <Sketched name={channelId} channel={useChannel(TF_CHANNEL)} painter={painter} />;
}

const isPlaced = ({ schema }: Channel) => schema.frame !== undefined && hasLens(schema);

export const frustums: LayerKind = {
  group: 'Cameras',
  list: ({ channels }) =>
    channels.filter(isPicture).map((channel, _, pictures) => ({
      key: `frustum:${channel.id}`,
      title: `${channel.id} frustum`,
      // Colour and depth from one camera need only one frustum.
      isOnByDefault:
        pictures.find((other) => isPlaced(other) && other.schema.frame === channel.schema.frame) === channel,
      channel,
      layoutKeys: cameraKeys,
      render: () => <FrustumLayer channelId={channel.id} />,
    })),
};
