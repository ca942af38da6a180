import { Matrix4 } from 'three/src/math/Matrix4.js';
import type { Vec3 } from '../../awp/schemas/common.ts';

export interface PointCloud {
  /** Packed x, y, z, all finite. */
  points: Float32Array;
  /** What to add to each point, where they are too far from their frame's origin for float32. */
  origin?: Vec3;
  /** Points left out for holding a NaN or an infinity. */
  invalid: number;
  /** Packed red, green and blue. */
  colors?: Uint8Array;
  intensities?: Float32Array;
  /** Set where the message names its frame, and says by its own clock when it was captured. */
  frame?: string;
  stampNs?: number;
}

/** A cloud's frame from its points. */
export const originMatrix = (cloud: Pick<PointCloud, 'origin'> | undefined) =>
  new Matrix4().makeTranslation(...(cloud?.origin ?? [0, 0, 0]));
