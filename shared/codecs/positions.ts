// Finds what has a place in space inside any JSON, going by AWP's unit suffixes (AWP-UNI-001).
import type { Quaternion, Vec3 } from '../awp/schemas/common.ts';
import { isObject } from '../base/json.ts';
import { isNumbers } from './json.ts';

const MAX_VISITED = 2000;
const NOT_A_PLACE = /size|extent|dimension|scale|offset|delta|error|heights|widths|lengths/i;

export interface Position {
  keys: string[];
  p_m: Vec3;
  /** From the nearest `frame` beside or above it. */
  frame?: string;
  /** Where it is the `p_m` of a pose. */
  q?: Quaternion;
  /** False for a vector of metres whose name says that it is a size or a difference. */
  isPlace: boolean;
}

/** Every 3-vector under a key in metres, and every string, which may be the id of an entity. */
export function findPositions(root: unknown): { positions: Position[]; names: string[] } {
  const positions: Position[] = [];
  const names: string[] = [];
  let budget = MAX_VISITED;

  const visit = (value: unknown, keys: string[], owner?: Record<string, unknown>, frame?: string): void => {
    const name = keys.findLast((key) => !/^\d+$/.test(key)) ?? '';
    if (typeof value === 'string') {
      if (name !== 'frame') names.push(value);
    } else if (name.endsWith('_m') && isNumbers<Vec3>(value, 3)) {
      const q = name === 'p_m' && isNumbers<Quaternion>(owner?.q, 4) ? owner.q : undefined;
      positions.push({ keys, p_m: value, frame, q, isPlace: !NOT_A_PLACE.test(name) });
    } else if (typeof value === 'object' && value !== null) {
      const object = isObject(value) ? value : undefined;
      const ownFrame = typeof object?.frame === 'string' ? object.frame : frame;
      const children = Object.entries<unknown>(object ?? (value as unknown[]).slice(0, MAX_VISITED));
      for (const [key, child] of children) if (budget-- > 0) visit(child, [...keys, key], object, ownFrame);
    }
  };
  visit(root, []);
  return { positions, names };
}
