import type { Vector3 } from 'three';

/** The part of a polygon or a segment, in view space, that lies beyond the near plane. */
export function clipToNear(points: Vector3[], near: number): Vector3[] {
  return points.flatMap((point, index) => {
    const next = points[(index + 1) % points.length] ?? point;
    const [depth, nextDepth] = [-point.z - near, -next.z - near];
    const kept = depth >= 0 ? [point] : [];
    return depth * nextDepth < 0 ? [...kept, point.clone().lerp(next, depth / (depth - nextDepth))] : kept;
  });
}
