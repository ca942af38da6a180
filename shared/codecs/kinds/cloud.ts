export interface PointCloud {
  /** Packed x, y, z, all finite. */
  points: Float32Array;
  /** Points left out for holding a NaN or an infinity. */
  invalid: number;
  /** Packed red, green and blue. */
  colors?: Uint8Array;
  intensities?: Float32Array;
  /** Set where the message names its frame, and says by its own clock when it was captured. */
  frame?: string;
  stampNs?: number;
}
