// Pinhole cameras. AWP declares no intrinsics, so there a lens is `fov_y_rad` and the image's shape.
import type { Vec3 } from '../../awp/schemas/common.ts';
import { numberAt } from '../../base/json.ts';

/** In pixels, of which the first has its centre at 0, 0. */
type Intrinsics = Record<'width' | 'height' | 'fx' | 'fy' | 'cx' | 'cy', number>;

export interface Calibration extends Intrinsics {
  frame: string | undefined;
}

export interface Lens {
  /** Tangents of half the field of view. */
  halfWidth: number;
  halfHeight: number;
  /** Tangents of how far right of the optical axis and below it the middle of the image is. */
  middle: [right: number, down: number];
  /** z forward, x right and y down, in place of x forward, y left and z up. */
  isOptical: boolean;
}

export const hasLens = (schema: Record<string, unknown>) =>
  schema.fov_y_rad !== undefined || schema.intrinsics !== undefined;

function calibratedLens(intrinsics: unknown): Omit<Lens, 'isOptical'> {
  const read = (key: keyof Intrinsics) => numberAt(intrinsics, key) ?? NaN;
  const [width, height, fx, fy] = [read('width'), read('height'), read('fx'), read('fy')];
  const middle: Lens['middle'] = [((width - 1) / 2 - read('cx')) / fx, ((height - 1) / 2 - read('cy')) / fy];
  if (!(Math.min(width, height, fx, fy) > 0 && middle.every(Number.isFinite)))
    throw new Error('Its calibration has no size or focal length. Set a field of view under Layers.');
  return { halfWidth: width / 2 / fx, halfHeight: height / 2 / fy, middle };
}

/** Throws a sentence that says what the channel's layout lacks. */
export function readLens(schema: Record<string, unknown>): Lens {
  const { fov_y_rad, width, height, intrinsics } = schema;
  const isOptical = schema.camera_axes === 'z-forward';
  if (fov_y_rad === undefined && intrinsics !== undefined)
    return { ...calibratedLens(intrinsics), isOptical };
  if (typeof fov_y_rad !== 'number' || !(fov_y_rad > 0 && fov_y_rad < Math.PI))
    throw new Error('It has no field of view between 0 and π. Set one under Layers.');
  if (typeof width !== 'number' || typeof height !== 'number' || !(width > 0 && height > 0))
    throw new Error('The channel does not declare its width and height.');
  const halfHeight = Math.tan(fov_y_rad / 2);
  return { halfWidth: (halfHeight * width) / height, halfHeight, middle: [0, 0], isOptical };
}

/** The point `depth` along the optical axis. `right` and `down` run from −1 to 1 across the image. */
export function pointInView(lens: Lens, right: number, down: number, depth: number): Vec3 {
  const across = depth * (lens.halfWidth * right + lens.middle[0]);
  const below = depth * (lens.halfHeight * down + lens.middle[1]);
  return lens.isOptical ? [across, below, depth] : [depth, -across, -below];
}

/** The inverse of `pointInView`. */
export function placeInView(lens: Lens, [x, y, z]: Vec3): [right: number, down: number, depth: number] {
  const [across, below, depth] = lens.isOptical ? [x, y, z] : [-y, -z, x];
  return [
    (across / depth - lens.middle[0]) / lens.halfWidth,
    (below / depth - lens.middle[1]) / lens.halfHeight,
    depth,
  ];
}
