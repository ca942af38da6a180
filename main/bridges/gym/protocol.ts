// What the bridge and shim.py say to each other. A request is a line of JSON. An answer is three little-endian
// 32-bit numbers (its kind, the length of its text and that of its data), then JSON text, then data.
import type { Quaternion, Vec3 } from '#shared/awp/schemas/common.ts';

/** The shim's first bytes. A wrapper script or a `sitecustomize` may print before them. */
export const GREETING = Buffer.from('\0awp-studio gym\0');

export type Request =
  | { do: 'start'; id: string; kwargs: object; has_camera: boolean }
  | { do: 'seed' | 'reset'; seed?: number }
  /** Answered by a state for each action, up to the first failure. */
  | { do: 'step'; actions: number[][] }
  | { do: 'render' | 'snapshot' }
  | { do: 'restore'; index: number };

const KINDS = ['description', 'state', 'picture', 'done', 'failure'] as const;
const HEADER_BYTES = 12;

/**
 * The text of a `state` is `info`. Its data is doubles: the reward, `terminated` and `truncated`; MuJoCo's `qpos`,
 * `qvel`, `xpos` and `xquat`; and the observation's leaves. Leaves that are images come last, as bytes.
 */
export interface Answer {
  kind: (typeof KINDS)[number] | undefined;
  text: Buffer;
  data: Buffer;
}

/** A space that is no Dict or Tuple. */
export interface Leaf {
  /** The keys and indexes that lead to it. */
  path: string[];
  kind: 'box' | 'discrete' | 'binary';
  shape: number[];
  isInteger: boolean;
  isImage: boolean;
  /** For each element, row-major, with null for infinity. They are empty for a very large space. */
  low: (number | null)[];
  high: (number | null)[];
}

/** A geom or a site, in its body's frame. `type` is an `mjtGeom`. */
export interface ModelShape {
  name: string;
  type: number;
  body: number;
  mesh: number;
  size: Vec3;
  position: Vec3;
  wxyz: Quaternion;
  rgba: number[];
}

export interface Model {
  /** The lengths of `qpos` and `qvel`. */
  positions: number;
  velocities: number;
  extent: number;
  bodies: { name: string; parent: number }[];
  /** `type` is an `mjtJoint`, and the others are indexes into `qpos` and `qvel`. */
  joints: { name: string; type: number; position: number; velocity: number }[];
  actuators: string[];
  shapes: ModelShape[];
  meshes: { name: string; vertices: string; triangles: string }[];
}

export interface Description {
  version: string;
  stepsPerSecond: number;
  observation: Leaf[];
  action: Leaf[];
  model?: Model;
  /** `seconds` is how long one took to draw. */
  picture?: { width: number; height: number; seconds: number };
}

export interface Failure {
  /** The exception's class, and those that it derives from. */
  types: string[];
  message: string;
  module: string | null;
  place: string | null;
  traceback: string;
  python: string;
}

export const parseText = ({ text }: Answer): unknown => JSON.parse(text.toString());

/** Cuts a stream of bytes into answers. */
export class AnswerReader {
  #chunks: Buffer[] = [];
  #length = 0;

  push(chunk: Uint8Array): void {
    this.#chunks.push(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
    this.#length += chunk.length;
  }

  next(): Answer | undefined {
    const header = this.#first(HEADER_BYTES);
    if (!header) return undefined;
    const dataAt = HEADER_BYTES + header.readUInt32LE(4);
    const end = dataAt + header.readUInt32LE(8);
    const bytes = this.#first(end);
    if (!bytes) return undefined;
    this.#chunks[0] = bytes.subarray(end);
    this.#length -= end;
    const kind = KINDS[header.readUInt32LE(0)];
    return { kind, text: bytes.subarray(HEADER_BYTES, dataAt), data: bytes.subarray(dataAt, end) };
  }

  /** Chunks are joined only once all of a large answer has come. */
  #first(length: number): Buffer | undefined {
    if (this.#length < length) return undefined;
    if ((this.#chunks[0]?.length ?? 0) < length) this.#chunks = [Buffer.concat(this.#chunks)];
    return this.#chunks[0];
  }
}
