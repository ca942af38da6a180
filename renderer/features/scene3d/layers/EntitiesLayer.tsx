import { useEffect, useRef } from 'react';
import { Color, Matrix4, Vector3 } from 'three';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { formatCount } from '#shared/base/format.ts';
import { messageOf } from '#shared/base/problem.ts';
import type { SceneGraph } from '#shared/codecs/kinds/scene.ts';
import { decoderOf, hasKind } from '#shared/codecs/registry.ts';
import { useFrameWatch } from '../../../sdk/frames.ts';
import { useManifest } from '../../../sdk/source.ts';
import {
  controllerOf,
  entityColor,
  useOwnEmbodiments,
  type OwnEmbodiments,
} from '../../../sdk/views/entity-look.ts';
import { DELTA_REASON } from '../../../ui/FrameBytes.tsx';
import type { LayerKind, LayerSpec } from '../stage/layer-kind.ts';
import { isSameNumbers } from '../stage/same-numbers.ts';
import { originOf, outline, polyline, ring } from '../stage/shapes.ts';
import { themeColor, type Sketch } from '../stage/sketch.ts';
import { useSketch, useStage } from '../stage/use-stage.ts';
import {
  entityBox,
  findOccluders,
  findRoom,
  anchorOver,
  volumeOf,
  type EntityBox,
} from '../stage/entity-boxes.ts';
import { entitySolids } from '../stage/entity-solids.ts';

/** A model whose frame has no place is not drawn, so its entity keeps its box. */
function isDrawnByModel(sketch: Sketch, id: string): boolean {
  if (!sketch.read('modelled').includes(id)) return false;
  const { edges, stageFrom } = sketch.read('tree');
  return stageFrom.has(id) || !edges.has(id);
}

/** A wall is cut away above this share of its height, as in an architect's model. */
const WALL_SHARE = 0.04;
const WALL_FOOT = new Matrix4().makeScale(1, 1, WALL_SHARE).setPosition(0, 0, (WALL_SHARE - 1) / 2);
/** Beyond this many entities, edges cost more than they show. */
const MAX_EDGED = 500;

interface Options {
  /** The embodiments of the world, and those of this session. */
  bodies: string[];
  own: OwnEmbodiments;
  hasLabels: boolean;
  hasRelations: boolean;
}

/** A ring on the ground around a body, with a point where it faces. */
function paintStance(sketch: Sketch, { stageFromUnit, bounds, size }: EntityBox, color: Color): void {
  const centre = originOf(stageFromUnit).setZ(bounds.min.z + size.z / 50);
  const radius = 0.72 * Math.hypot(size.x, size.y);
  const ahead = new Vector3(1, 0, 0).transformDirection(stageFromUnit);
  const at = (turn: number, reach: number) => {
    const angle = Math.atan2(ahead.y, ahead.x) + turn;
    return new Vector3(Math.cos(angle), Math.sin(angle), 0).multiplyScalar(radius * reach).add(centre);
  };
  ring(sketch, 'bold', centre, radius, color);
  polyline(sketch, 'bold', [at(-0.3, 1), at(0, 1.35), at(0.3, 1)], color);
}

/** Above a body and the frames that are mounted on it, which its label would otherwise hide. */
function overMounts(sketch: Sketch, box: EntityBox): Vector3 {
  const { edges, stageFrom } = sketch.read('tree');
  const top = anchorOver(box).at;
  for (const [frame, matrix] of stageFrom)
    if (edges.get(frame)?.parent === box.entity.id)
      top.z = Math.max(top.z, originOf(matrix).z + sketch.markerM / 2);
  return top;
}

function paintEntities(sketch: Sketch, graph: SceneGraph, options: Options): void {
  const boxes = [...graph.entities.values()].flatMap((entity) => entityBox(sketch, entity) ?? []);
  const occluders = findOccluders(boxes);
  const isWall = (box: EntityBox) => occluders.get(box) === 'wall';
  sketch.room = findRoom(
    boxes.filter(isWall),
    boxes.filter((box) => !isWall(box)),
  );
  const [muted, background] = [themeColor('muted'), themeColor('sunken')];
  if (graph.skipped > 0) sketch.warn(`${formatCount(graph.skipped, 'item')} of the list could not be shown.`);

  for (const box of boxes) {
    const { entity, stageFromUnit } = box;
    const occluder = occluders.get(box);
    const color = new Color(entityColor(entity));
    const controller = controllerOf(entity, options.own);
    const isBody = controller !== undefined || options.bodies.includes(entity.id);
    sketch.bounds.union(box.bounds);
    const drawn = occluder === 'wall' ? stageFromUnit.clone().multiply(WALL_FOOT) : stageFromUnit;
    sketch.target(drawn, { name: entity.id, isEntity: true, isSeeThrough: occluder === 'container' });

    if (occluder === 'wall') {
      sketch.solid('box', drawn, color.lerp(muted, 0.5).lerp(background, 0.6));
      continue;
    }
    if (occluder === 'container') {
      outline(sketch, 'thin', stageFromUnit, color.lerp(muted, 0.3));
    } else if (!isDrawnByModel(sketch, entity.id)) {
      // Shelves and floor markings step back, so that what stands on them is seen first.
      const isFlat = box.size.z < Math.min(box.size.x, box.size.y) / 8;
      if (isFlat && !entity.shape) color.lerp(background, 0.55);
      for (const [form, matrix] of entitySolids(box)) sketch.solid(form, matrix, color);
      if (entity.shape === 'mesh' && !entity.mesh)
        sketch.warn('An entity names no sound mesh of the channel’s schema.');
      if (entity.size_m && (entity.shape ?? 'box') === 'box' && !isFlat && boxes.length <= MAX_EDGED)
        outline(sketch, 'faint', stageFromUnit, background);
    }
    if (isBody) paintStance(sketch, box, themeColor(controller?.tone ?? 'muted'));
    // The parts of a model would be lost under their labels.
    const isPart = entity.shape !== undefined && entity.pose?.frame !== sketch.read('fixedFrame');
    if (!options.hasLabels || (isPart && !isBody)) continue;
    const label = { id: entity.id, text: entity.id, ...anchorOver(box) };
    if (isBody)
      sketch.label({
        ...label,
        at: overMounts(sketch, box),
        rank: 'key',
        note: controller?.word,
        tone: controller?.tone,
      });
    else sketch.label({ ...label, rank: 'optional', sizeM: entity.size_m && Math.cbrt(volumeOf(box)) });
  }

  if (!options.hasRelations) return;
  const centres = new Map(boxes.map((box) => [box.entity.id, originOf(box.stageFromUnit)]));
  for (const { subject, object } of graph.relations) {
    const [from, to] = [centres.get(subject), centres.get(object)];
    if (from && to) sketch.line('over', from, to, themeColor('violet'));
  }
}

function EntitiesLayer({ channel, ...shown }: { channel: Channel } & Omit<Options, 'bodies' | 'own'>) {
  const stage = useStage();
  const { object, paint } = useSketch(channel.id, channel);
  const bodies = useManifest()?.embodiments.map(({ id }) => id) ?? [];
  const options = { ...shown, bodies, own: useOwnEmbodiments() };
  const held = useRef<{ payload?: Uint8Array; options?: string }>({});
  const key = JSON.stringify(options);

  const read = (payload: Uint8Array, isDelta: boolean) => {
    try {
      if (isDelta) throw new Error(DELTA_REASON);
      const graph = decoderOf(channel, 'scene')(payload);
      paint((sketch) => paintEntities(sketch, graph, options));
      return graph;
    } catch (error) {
      paint((sketch) => sketch.warn(messageOf(error)));
      return undefined;
    }
  };
  useFrameWatch(
    channel.id,
    50,
    (view) => {
      const payload = view?.frame.payload;
      if (held.current.options !== key || !isSameNumbers(held.current.payload, payload)) {
        held.current = { payload, options: key };
        if (!view) paint(undefined);
        stage.setGraph(channel.id, view && read(view.frame.payload, view.isDelta ?? false));
      }
      if (view && stage.sceneContext.graphs.has(channel.id)) stage.present(view);
    },
    key,
  );
  useEffect(() => () => stage.setGraph(channel.id, undefined), [stage, channel.id]);
  return <primitive object={object} />;
}

const PARTS = [
  { key: 'labels', title: 'Labels', isOnByDefault: true },
  { key: 'relations', title: 'All relations', isOnByDefault: false },
];

export const entities: LayerKind = {
  group: 'Scene',
  list({ channels }) {
    const scenes = channels
      .filter((channel) => hasKind(channel, 'scene'))
      .map((channel): LayerSpec => ({
        key: `entities:${channel.id}`,
        title: channel.id,
        isOnByDefault: true,
        channel,
        drawsFrames: true,
        render: (_, isOn) => (
          <EntitiesLayer channel={channel} hasLabels={isOn('labels')} hasRelations={isOn('relations')} />
        ),
      }));
    return scenes.length > 0 ? [...scenes, ...PARTS] : [];
  },
};
