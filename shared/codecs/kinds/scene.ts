import type { Pose, Vec3 } from '../../awp/schemas/common.ts';

export interface Entity {
  id: string;
  class: string;
  pose?: Pose;
  /** A box in the entity's own frame, centred on its pose. */
  size_m?: Vec3;
  affordances: string[];
  state: Record<string, unknown>;
  controlled_by?: string;
  /** `state.color`, where that is a hex colour. */
  color?: string;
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
