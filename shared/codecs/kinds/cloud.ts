export interface PointCloud {
  /** Packed x, y, z, all finite. */
  points: Float32Array;
  /** Points left out for holding a NaN or an infinity. */
  invalid: number;
}
