import { Box3, Vector3, type Matrix4 } from 'three';
import type { Entity } from '#shared/codecs/kinds/scene.ts';
import { toMatrix } from '#shared/awp/transform-matrix.ts';
import { uprightFrom } from '#shared/model/up-axis.ts';
import { boundsOf, UNIT_BOX } from '../../../ui/camera/framing.ts';
import type { Room } from './layer.ts';
import { originOf } from './shapes.ts';
import type { Sketch } from './sketch.ts';

/** A flat thing keeps some thickness, or it could be neither lit nor hit. */
const THINNEST_M = 0.001;
/** Only the largest entities are tried as containers, which keeps the search linear. */
const MAX_CONTAINERS = 64;

export interface EntityBox {
  entity: Entity;
  size: Vector3;
  stageFromUnit: Matrix4;
  bounds: Box3;
}

type Placer = Pick<Sketch, 'place' | 'markerM' | 'up'>;

/** Where an entity is. One that declares no size gets that of a marker. */
export function entityBox(sketch: Placer, entity: Entity | undefined): EntityBox | undefined {
  const stageFromFrame = entity?.pose && sketch.place(entity.pose.frame);
  if (!entity?.pose || !stageFromFrame) return undefined;
  const size = entity.size_m ? new Vector3(...entity.size_m) : new Vector3().setScalar(0.7 * sketch.markerM);
  const stageFromUnit = stageFromFrame.multiply(toMatrix(entity.pose));
  // A plain box is turned so that its z is its height, whichever axis is up in the world.
  if (!entity.shape && sketch.up !== 'z') {
    const turn = uprightFrom(sketch.up);
    size.applyMatrix4(turn).max(size.clone().negate());
    stageFromUnit.multiply(turn.invert());
  }
  stageFromUnit.scale(size.clampScalar(THINNEST_M, Infinity));
  const origin = originOf(stageFromUnit);
  const bounds = entity.size_m
    ? UNIT_BOX.clone().applyMatrix4(stageFromUnit)
    : new Box3(origin, origin.clone());
  return { entity, size, stageFromUnit, bounds };
}

/** The entity of this id in any scene on the stage. */
export function findEntity(sketch: Sketch, id: string | undefined): Entity | undefined {
  if (id === undefined) return undefined;
  return [...sketch.read('graphs').values()].find(({ entities }) => entities.has(id))?.entities.get(id);
}

/** Where its label goes. */
export const anchorOver = ({ bounds }: EntityBox) => ({
  at: bounds.getCenter(new Vector3()).setZ(bounds.max.z),
  radiusM: (bounds.max.y - bounds.min.y) / 2,
});

const boundsOfAll = (boxes: EntityBox[]) => boundsOf(boxes.map(({ bounds }) => bounds));
export const volumeOf = ({ size }: EntityBox) => size.x * size.y * size.z;

/**
 * The boxes that would hide others if they were drawn solid, judged by shape since `class` is free text.
 * A `wall` is thin, tall and long beside the scene; a `container` has a smaller entity inside it.
 */
export function findOccluders(boxes: EntityBox[]): Map<EntityBox, 'wall' | 'container'> {
  const occluders = new Map<EntityBox, 'wall' | 'container'>();
  const scene = boundsOfAll(boxes).getSize(new Vector3());
  const usualHeight = boxes.map(({ size }) => size.z).sort((a, b) => a - b)[boxes.length >> 2] ?? 0;
  const centres = boxes.map((box) => ({ centre: originOf(box.stageFromUnit), reach: box.size.length() }));
  const local = new Vector3();

  // A world that gives an entity a shape has said how it looks.
  const unshaped = boxes.filter(({ entity }) => !entity.shape);
  for (const box of unshaped.toSorted((a, b) => volumeOf(b) - volumeOf(a)).slice(0, MAX_CONTAINERS)) {
    const [length, thickness] = [Math.max(box.size.x, box.size.y), Math.min(box.size.x, box.size.y)];
    const unitFromStage = box.stageFromUnit.clone().invert();
    const holds = ({ centre, reach }: (typeof centres)[number]) =>
      reach < box.size.length() && UNIT_BOX.containsPoint(local.copy(centre).applyMatrix4(unitFromStage));
    const isTall = box.size.z > 2 * Math.max(usualHeight, thickness);
    if (isTall && thickness < length / 10 && length > Math.max(scene.x, scene.y) / 4)
      occluders.set(box, 'wall');
    else if (centres.some(holds)) occluders.set(box, 'container');
  }
  return occluders;
}

/** The room that the walls enclose, if they enclose any. */
export function findRoom(walls: EntityBox[], others: EntityBox[]): Room | undefined {
  const thickness = Math.max(0, ...walls.map(({ size }) => Math.min(size.x, size.y)));
  const inner = boundsOfAll(walls).expandByScalar(-1.5 * thickness);
  const outer = boundsOfAll(walls).expandByScalar(thickness / 2);
  if (inner.isEmpty() || others.length === 0) return undefined;
  inner.min.z = outer.min.z;
  return { outer, inner, contents: boundsOfAll(others) };
}
