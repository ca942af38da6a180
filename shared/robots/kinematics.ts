import { Matrix4 } from 'three/src/math/Matrix4.js';
import { Vector3 } from 'three/src/math/Vector3.js';
import { toMatrix } from '../awp/transform-matrix.ts';
import { clamp } from '../base/clamp.ts';
import type { ModelJoint, RobotModel } from './model.ts';

/** A joint with no value rests at 0, or as near as its limits let it. A value is never clamped, since it is evidence. */
function positionOf({ name, limits, mimic }: ModelJoint, positions: ReadonlyMap<string, number>): number {
  const leader = mimic && positions.get(mimic.joint);
  const followed = mimic && leader !== undefined ? mimic.multiplier * leader + mimic.offset : undefined;
  return positions.get(name) ?? followed ?? (limits ? clamp(0, ...limits) : 0);
}

function parentFromChild(joint: ModelJoint, position: number): Matrix4 {
  const [origin, axis] = [toMatrix(joint.origin), new Vector3(...joint.axis).normalize()];
  if (joint.type === 'fixed' || axis.length() === 0) return origin;
  return origin.multiply(
    joint.type === 'prismatic'
      ? new Matrix4().makeTranslation(axis.multiplyScalar(position))
      : new Matrix4().makeRotationAxis(axis, position),
  );
}

/** Where each link is. One that `placed` knows is there, and the others follow from it by their joints. */
export function linkPoses(
  { root, joints }: Pick<RobotModel, 'root' | 'joints'>,
  positions: ReadonlyMap<string, number>,
  fixedFromRoot = new Matrix4(),
  placed: (joint: ModelJoint) => Matrix4 | undefined = () => undefined,
): Map<string, Matrix4> {
  const poses = new Map([[root, fixedFromRoot]]);
  for (const joint of joints) {
    const parent = poses.get(joint.parent) ?? fixedFromRoot;
    poses.set(
      joint.child,
      placed(joint) ?? parentFromChild(joint, positionOf(joint, positions)).premultiply(parent),
    );
  }
  return poses;
}
