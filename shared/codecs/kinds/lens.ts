// Pinhole cameras. AWP declares no intrinsics, so a lens is `fov_y_rad` and the image's shape.
import type { Vec3 } from '../../awp/schemas/common.ts';

export interface Lens {
  /** Tangents of half the field of view. */
  halfWidth: number;
  halfHeight: number;
  /** z forward, x right and y down, in place of x forward, y left and z up. */
  isOptical: boolean;
}

/** Throws a sentence that says what the channel's layout lacks. */
export function readLens({ fov_y_rad, width, height, camera_axes }: Record<string, unknown>): Lens {
  if (typeof fov_y_rad !== 'number' || !(fov_y_rad > 0 && fov_y_rad < Math.PI))
    throw new Error('It has no field of view between 0 and π. Set one under Layers.');
  if (typeof width !== 'number' || typeof height !== 'number' || !(width > 0 && height > 0))
    throw new Error('The channel does not declare its width and height.');
  const halfHeight = Math.tan(fov_y_rad / 2);
  return { halfWidth: (halfHeight * width) / height, halfHeight, isOptical: camera_axes === 'z-forward' };
}

/** The point `depth` along the optical axis. `right` and `down` run from −1 to 1 across the image. */
export function pointInView(lens: Lens, right: number, down: number, depth: number): Vec3 {
  const across = depth * lens.halfWidth * right;
  const below = depth * lens.halfHeight * down;
  return lens.isOptical ? [across, below, depth] : [depth, -across, -below];
}
