// A robot as the 3D view draws it, with nothing left to fetch or parse.
import type { Transform, Vec3 } from '../awp/schemas/common.ts';
import { MIB } from '../base/limits.ts';
import type { Rgb } from '../codecs/kinds/figures.ts';
import type { Mesh } from '../codecs/kinds/scene.ts';

export const MODEL_LIMITS = {
  links: 1000,
  visuals: 4000,
  triangles: 2_000_000,
  /** A URDF, or one file that it includes. */
  textBytes: 8 * MIB,
  meshBytes: 64 * MIB,
  /** Of all the files that are read for it. */
  readBytes: 512 * MIB,
  /** As it is stored, and carried by a recording. */
  storedBytes: 24 * MIB,
  robots: 8,
} as const;

export const JOINT_TYPES = ['revolute', 'continuous', 'prismatic', 'fixed'] as const;

export interface ModelJoint {
  name: string;
  type: (typeof JOINT_TYPES)[number];
  parent: string;
  child: string;
  origin: Transform;
  axis: Vec3;
  limits?: [lower: number, upper: number];
  mimic?: { joint: string; multiplier: number; offset: number };
}

export interface Visual {
  link: string;
  origin: Transform;
  /** A form that is one metre across, or the number of a mesh, which has its own size. */
  form: 'box' | 'ball' | 'cylinder' | number;
  scale: Vec3;
  color?: Rgb;
}

export interface RobotModel {
  name: string;
  root: string;
  /** Each comes after the one that leads to its parent. */
  joints: ModelJoint[];
  visuals: Visual[];
  meshes: Required<Mesh>[];
  /** What was left out, a sentence each. */
  problems: string[];
}

/** The joints that need a value. */
export const movableJoints = ({ joints }: RobotModel) =>
  joints.filter(({ type, mimic }) => type !== 'fixed' && !mimic);
