import { Box3, Matrix4, Vector3 } from 'three';

/** Farther than this, float32 can no longer draw a thing, and it would only shrink the rest to nothing. */
const MAX_REACH_M = 1e7;
const MIN_SIZE_M = 0.25;
const MARGIN = 1.06;
const UP = new Vector3(0, 0, 1);

/** The box around all that can be drawn. */
export const boundsOf = (boxes: Box3[]): Box3 =>
  boxes
    .filter(({ min, max }) => min.length() + max.length() < MAX_REACH_M)
    .reduce((all, box) => all.union(box), new Box3());

/** A copy that a camera can be fitted to, even if the box is empty or a single point. */
export function withRoom(box: Box3): Box3 {
  const roomy = box.isEmpty() ? new Box3(new Vector3(), new Vector3()) : box.clone();
  return roomy.getSize(new Vector3()).length() < MIN_SIZE_M ? roomy.expandByScalar(MIN_SIZE_M) : roomy;
}

/** A box is outgrown only by a clear margin, so that a noisy sensor does not keep the view moving. */
export const outgrows = (box: Box3, held: Box3) =>
  !box.isEmpty() &&
  !held
    .clone()
    .expandByScalar(held.getSize(new Vector3()).length() / 20)
    .containsBox(box);

/** How far from a box's centre, along `toCamera`, a camera must stand to see all of it. */
export function fitDistance(box: Box3, toCamera: Vector3, fovYDegrees: number, aspect: number): number {
  const viewFromFixed = new Matrix4().lookAt(toCamera, new Vector3(), UP).invert();
  const half = box.getSize(new Vector3()).multiplyScalar(0.5);
  const halfHeight = Math.tan((fovYDegrees * Math.PI) / 360) / MARGIN;
  const distances = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => {
    const sign = (axis: number) => (bits & axis ? 1 : -1);
    const { x, y, z } = new Vector3(sign(1), sign(2), sign(4)).multiply(half).applyMatrix4(viewFromFixed);
    return z + Math.max(Math.abs(x) / aspect, Math.abs(y)) / halfHeight;
  });
  return Math.max(...distances, half.length() / 2);
}

/** 1, 2 or 5 times a power of ten, at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power;
}
