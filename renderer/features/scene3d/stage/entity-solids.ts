// What fills an entity's box.
import { Matrix4 } from 'three';
import type { Mesh } from '#shared/codecs/kinds/scene.ts';
import type { EntityBox } from './entity-boxes.ts';

export type EntitySolid = [form: 'box' | 'ball' | 'cylinder' | Mesh, stageFromUnit: Matrix4];

/** A cylinder with a ball at each end. One that is shorter than it is wide is only the ball. */
function capsule({ size, stageFromUnit }: EntityBox): EntitySolid[] {
  const ball = Math.min(size.x, size.y) / size.z;
  if (ball >= 1) return [['ball', stageFromUnit]];
  const part = (height: number, z: number) =>
    stageFromUnit.clone().multiply(new Matrix4().makeScale(1, 1, height).setPosition(0, 0, z));
  return [
    ['cylinder', part(1 - ball, 0)],
    ['ball', part(ball, (1 - ball) / 2)],
    ['ball', part(ball, (ball - 1) / 2)],
  ];
}

/** One that has no size is a marker, and a mesh that is missing is its box. */
export function entitySolids(box: EntityBox): EntitySolid[] {
  const { entity, stageFromUnit } = box;
  if (!entity.size_m || entity.shape === 'ellipsoid') return [['ball', stageFromUnit]];
  if (entity.shape === 'capsule') return capsule(box);
  return [[entity.shape === 'cylinder' ? 'cylinder' : (entity.mesh ?? 'box'), stageFromUnit]];
}
