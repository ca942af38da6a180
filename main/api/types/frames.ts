import type { Quaternion, Vec3 } from './manifest.ts';

export interface Pose {
  frame: string;
  p_m: Vec3;
  q: Quaternion;
}

export interface Entity {
  id: string;
  class: string;
  pose?: Pose;
  size_m?: Vec3;
  shape?: 'box' | 'ellipsoid' | 'cylinder' | 'capsule' | 'mesh';
  /** x, y and z of each vertex, and three indexes for each triangle. */
  mesh?: { vertices: Float32Array; triangles: Uint32Array };
  affordances: string[];
  state: Record<string, unknown>;
  controlled_by?: string;
}

/** Pixels go row by row. A depth is in metres, and NaN where there is none. */
export type Picture = { width: number; height: number } & (
  | { format: 'rgba8'; pixels: Uint8Array }
  | { format: 'mono16' | 'depth32f'; pixels: Float32Array }
);

/** What a frame's `value` is, by its `kind`. */
export interface FrameValues {
  /** A tree of numbers, strings, lists and objects. */
  values: unknown;
  picture: Picture;
  /** One message of a video: Annex B for H.264 and H.265. */
  video: { codec: 'h264' | 'h265' | 'vp9' | 'av1'; isKeyframe: boolean; bytes: Uint8Array };
  /** Packed x, y, z. Add `origin`, which a ROS or Foxglove cloud has when it lies over 10 km from its frame's. */
  cloud: { points: Float32Array; origin?: [number, number, number] };
  transforms: { transforms: (Pose & { parent: string })[] };
  scene: { entities: Map<string, Entity>; relations: { type: string; subject: string; object: string }[] };
  /** Samples from −1 to 1, an array for each channel. */
  audio: { rateHz: number; channels: Float32Array[] };
  /** The payload as it was sent. */
  bytes: Uint8Array;
}

export type FrameKind = keyof FrameValues;

export interface Decoding<As extends FrameKind> {
  /**
   * The kind to decode to; a frame that cannot be is an error. Without it, a frame is of its channel's own kind, or
   * else `bytes` with a `problem`.
   */
  as?: As;
}

export type Frame<As extends FrameKind = FrameKind> = {
  channel: string;
  session: string;
  seq: number;
  /** When it was captured, on the session's clock. */
  ts_mono_ns: number;
  tick?: number;
  /** Why it could not be decoded. A picture of a video that has one is older, and is held in this frame's place. */
  problem?: string;
} & { [Kind in As]: { kind: Kind; value: FrameValues[Kind] } }[As];

/** `time_s` is when it arrived. */
export type RecordedFrame<As extends FrameKind = FrameKind> = Frame<As> & { time_s: number };
