import type { Pose, Vec3 } from '../../awp/schemas/common.ts';

export const SHAPES = ['box', 'ellipsoid', 'cylinder', 'capsule', 'mesh'] as const;
export type Shape = (typeof SHAPES)[number];

export interface Mesh {
  /** x, y and z of each. */
  vertices: Float32Array;
  /** Three indexes of vertices for each, anticlockwise from outside. */
  triangles: Uint32Array;
  /** Of each vertex, from −127 to 127. Without them they are worked out when it is drawn. */
  normals?: Int8Array;
  /** Of the box around it. */
  centre: Vec3;
  size: Vec3;
}

export interface Entity {
  id: string;
  class: string;
  pose?: Pose;
  /** A box in the entity's own frame, centred on its pose. */
  size_m?: Vec3;
  /** What fills that box. The axis of a cylinder or a capsule is z. */
  shape?: Shape;
  /** For the shape `mesh`. It is missing if the channel declares no sound mesh of the name that the entity gives. */
  mesh?: Mesh;
  affordances: string[];
  state: Record<string, unknown>;
  controlled_by?: string;
  /** `state.color`, where that is a hex colour. */
  color?: string;
}

/** Picks the colour of an entity that has none of its own, the same for all of its class. */
export function classNumber(entity: Entity): number {
  let sum = 0;
  for (const character of entity.class.slice(0, 32)) sum += character.charCodeAt(0);
  return sum;
}

export interface Relation {
  type: string;
  subject: string;
  object: string;
}

export interface SceneGraph {
  entities: Map<string, Entity>;
  relations: Relation[];
  /** Entries with no id, with the id of an earlier one, or past the limit. */
  skipped: number;
}
