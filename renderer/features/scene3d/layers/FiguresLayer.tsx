import { useRef } from 'react';
import { Color, SRGBColorSpace, Vector3, type Matrix4 } from 'three';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import type { Figure, Rgb, Shape } from '#shared/codecs/kinds/figures.ts';
import { hasKind } from '#shared/codecs/registry.ts';
import { toMatrix } from '#shared/awp/transform-matrix.ts';
import { query, useWatch } from '../../../sdk/query.ts';
import { useSourceInfo } from '../../../sdk/source.ts';
import { seriesToken } from '../../../ui/colors.ts';
import { UNIT_BOX } from '../../../ui/camera/framing.ts';
import type { LayerKind } from '../stage/layer-kind.ts';
import { originOf, outline, polyline } from '../stage/shapes.ts';
import { themeColor, type Sketch } from '../stage/sketch.ts';
import { useSketch } from '../stage/use-stage.ts';

/** A solid of no thickness could not be shaded or hit. */
const LEAST_SIZE_M = 1e-4;

const colorOf = (rgb: Rgb | undefined) => rgb && new Color().setRGB(...rgb, SRGBColorSpace);

function paintArrow(sketch: Sketch, stageFromShape: Matrix4, length: number, color: Color): void {
  const at = (x: number, y: number, z: number) =>
    new Vector3(x, y, z).multiplyScalar(length).applyMatrix4(stageFromShape);
  sketch.line('bold', at(0, 0, 0), at(1, 0, 0), color);
  polyline(sketch, 'bold', [at(0.78, 0.1, 0), at(1, 0, 0), at(0.78, -0.1, 0)], color);
  polyline(sketch, 'bold', [at(0.78, 0, 0.1), at(1, 0, 0), at(0.78, 0, -0.1)], color);
}

function paintShape(sketch: Sketch, name: string, shape: Shape, stageFromShape: Matrix4, color: Color): void {
  if (shape.form === 'lines') {
    const points = shape.points.map((point) => new Vector3(...point).applyMatrix4(stageFromShape));
    points.forEach((point, at) => {
      const next = at % 2 === 0 && points[at + 1];
      if (next) sketch.line('bold', point, next, colorOf(shape.colors?.[at]) ?? color);
      sketch.bounds.expandByPoint(point);
    });
    return;
  }
  const origin = originOf(stageFromShape);
  sketch.bounds.expandByPoint(origin);
  if (shape.form === 'arrow') {
    paintArrow(sketch, stageFromShape, shape.length_m ?? 2 * sketch.markerM, color);
  } else if (shape.form === 'text') {
    sketch.label({ id: `figure/${name}/${shape.text}`, text: shape.text, at: origin, rank: 'optional' });
  } else {
    const stageFromUnit = stageFromShape.scale(
      new Vector3(...shape.size_m.map((size) => Math.max(LEAST_SIZE_M, size))),
    );
    if (shape.isSeeThrough) outline(sketch, 'thin', stageFromUnit, color);
    else sketch.solid(shape.form, stageFromUnit, color);
    sketch.bounds.union(UNIT_BOX.clone().applyMatrix4(stageFromUnit));
    sketch.target(stageFromUnit, { name, isEntity: false, isSeeThrough: shape.isSeeThrough });
  }
}

function paintFigures(sketch: Sketch, channel: string, figures: Figure[], own: Color): void {
  for (const { id, frame, shapes } of figures) {
    const stageFromFrame = sketch.place(frame);
    if (!stageFromFrame) continue;
    for (const shape of shapes) {
      const stageFromShape = toMatrix(shape.pose).premultiply(stageFromFrame);
      if (stageFromShape.elements.every(Number.isFinite))
        paintShape(sketch, id || channel, shape, stageFromShape, colorOf(shape.color) ?? own);
    }
  }
}

function FiguresLayer({ channel, colorToken }: { channel: Channel; colorToken: string }) {
  const { id } = useSourceInfo();
  const { object, paint } = useSketch(channel.id, channel);
  const heldKey = useRef<string>(undefined);
  useWatch(channel.id, { on: [channel.id], intervalMs: 50 }, async (cursor, isCurrent) => {
    const args = { channel: channel.id, heldKey: heldKey.current };
    const { key, figures, faults, isComplete } = await query(id, 'figures', args, cursor);
    if (!isCurrent() || figures === 'held') return !isComplete;
    heldKey.current = key;
    paint((sketch) => {
      for (const fault of faults) sketch.warn(fault);
      paintFigures(sketch, channel.id, figures, themeColor(colorToken));
    });
    return !isComplete;
  });
  return <primitive object={object} />;
}

export const figures: LayerKind = {
  group: 'Poses and markers',
  list: ({ channels, trails }) =>
    channels
      .filter((channel) => hasKind(channel, 'figures') && channel.schema.messages !== 0)
      .map((channel, index) => {
        // A pose has the colour of its trail.
        const trail = trails.findIndex((field) => field.channel === channel.id);
        const colorToken = seriesToken(1 + (trail < 0 ? trails.length + index : trail));
        return {
          key: `figures:${channel.id}`,
          title: channel.id,
          isOnByDefault: true,
          channel,
          drawsFrames: true,
          colorToken,
          render: () => <FiguresLayer channel={channel} colorToken={colorToken} />,
        };
      }),
};
