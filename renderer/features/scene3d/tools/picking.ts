import { Matrix4, Plane, Quaternion, Vector3, type Ray } from 'three';
import type { Pose, Vec3 } from '#shared/awp/schemas/common.ts';
import { directionOf, uprightFrom, type UpAxis } from '#shared/model/up-axis.ts';
import type { Hit, Layer } from '../stage/layer.ts';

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

/** Where a ray meets the level plane of a frame that goes through one of its points. */
export function levelAlong(
  ray: Ray,
  stageFromFrame: Matrix4,
  through: Vec3,
  up: UpAxis,
): Vector3 | undefined {
  const plane = new Plane()
    .setFromNormalAndCoplanarPoint(directionOf(up), new Vector3(...through))
    .applyMatrix4(stageFromFrame);
  return ray.intersectPlane(plane, new Vector3()) ?? undefined;
}

/** A point of the stage as a pose in a frame. It turns to face `towards` if given, and else keeps `q`. */
export function poseIn(
  frame: string,
  stageFromFrame: Matrix4,
  { point, towards, up, q = [0, 0, 0, 1] }: { point: Vector3; up: UpAxis; towards?: Vector3; q?: Pose['q'] },
): Pose {
  const frameFromStage = new Matrix4().copy(stageFromFrame).invert();
  const position = point.clone().applyMatrix4(frameFromStage);
  const p_m = toMillimetres(position);
  if (!towards) return { frame, p_m, q };
  const ahead = towards.clone().applyMatrix4(frameFromStage).sub(position).applyMatrix4(uprightFrom(up));
  const { x, y, z, w } = new Quaternion().setFromAxisAngle(directionOf(up), Math.atan2(ahead.y, ahead.x));
  return { frame, p_m, q: [rounded(x, 6), rounded(y, 6), rounded(z, 6), rounded(w, 6)] };
}
