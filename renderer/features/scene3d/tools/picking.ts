import { Matrix4, Plane, Quaternion, Vector3, type Ray } from 'three';
import type { Pose, Vec3 } from '#shared/awp/schemas/common.ts';
import type { Hit, Layer } from '../stage/layer.ts';

const UP = new Vector3(0, 0, 1);

/** What `toFixed` gives for a small negative number is −0, which would be shown and sent as such. */
const rounded = (value: number, digits: number) => Number(value.toFixed(digits)) + 0;

const toMillimetres = ({ x, y, z }: Vector3): Vec3 => [rounded(x, 3), rounded(y, 3), rounded(z, 3)];

const nearestFirst = (layers: Iterable<Layer>, ray: Ray, slack: number) =>
  [...layers]
    .flatMap((layer) => layer.hits(ray, slack))
    .sort((a, b) => a.point.distanceTo(ray.origin) - b.point.distanceTo(ray.origin));

/** The first solid surface or cloud point along a ray. */
export const surfaceAlong = (layers: Iterable<Layer>, ray: Ray, slack: number): Hit | undefined =>
  nearestFirst(layers, ray, slack).find(({ isSeeThrough }) => !isSeeThrough);

/** The first solid entity along a ray, or failing that the first outline. */
export function entityAlong(layers: Iterable<Layer>, ray: Ray): string | undefined {
  const hits = nearestFirst(layers, ray, 0).filter(({ isEntity }) => isEntity);
  return (hits.find(({ isSeeThrough }) => !isSeeThrough) ?? hits[0])?.name;
}

/** Where a ray meets the plane at height `z` of a frame. */
export function levelAlong(ray: Ray, fixedFromFrame: Matrix4, z: number): Vector3 | undefined {
  const plane = new Plane(UP.clone(), -z).applyMatrix4(fixedFromFrame);
  return ray.intersectPlane(plane, new Vector3()) ?? undefined;
}

/** A point of the fixed frame as a pose in another. It turns to face `towards` if given, and else keeps `q`. */
export function poseIn(
  frame: string,
  fixedFromFrame: Matrix4,
  { point, towards, q = [0, 0, 0, 1] }: { point: Vector3; towards?: Vector3; q?: Pose['q'] },
): Pose {
  const frameFromFixed = new Matrix4().copy(fixedFromFrame).invert();
  const position = point.clone().applyMatrix4(frameFromFixed);
  const p_m = toMillimetres(position);
  if (!towards) return { frame, p_m, q };
  const ahead = towards.clone().applyMatrix4(frameFromFixed).sub(position);
  const { z, w } = new Quaternion().setFromAxisAngle(UP, Math.atan2(ahead.y, ahead.x));
  return { frame, p_m, q: [0, 0, rounded(z, 6), rounded(w, 6)] };
}
