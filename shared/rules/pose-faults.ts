import type { Quaternion } from '../awp/schemas/common.ts';
import type { FrameTree } from '../awp/schemas/session.ts';
import { toPointer } from '../json.ts';
import { findPositions } from '../payloads/positions.ts';
import { holdsRedaction } from '../redaction.ts';
import { error, type Rule } from './rule.ts';

export const NOT_UNIT = error(
  'AWP-UNI-002',
  'A quaternion is not of unit length',
  'Normalise it. The order is [x, y, z, w], and no rotation is [0, 0, 0, 1].',
);
export const UNKNOWN_FRAME = error(
  'AWP-UNI-003',
  'A coordinate frame is not in the frame tree',
  'Name a frame of the session’s frame_tree, or add this one to it.',
);

/** Wide enough for components that were rounded to two decimals. */
const LENGTH_TOLERANCE = 0.01;

export const isUnit = (q: Quaternion) => Math.abs(Math.hypot(...q) - 1) <= LENGTH_TOLERANCE;

/** The first fault of each kind among the poses in a JSON value. Without a tree, any frame passes. */
export function poseFaults(value: unknown, tree: FrameTree | undefined): [rule: Rule, detail: string][] {
  const faults = new Map<Rule, string>();
  for (const { keys, q, frame } of findPositions(value).positions) {
    if (!q) continue;
    const pose = `the pose at ${toPointer(keys.slice(0, -1)) || 'the top'}`;
    if (!isUnit(q) && !faults.has(NOT_UNIT)) faults.set(NOT_UNIT, `${pose} has q ${JSON.stringify(q)}`);
    const isUnknown =
      tree && frame !== undefined && !tree.frames.some(({ id }) => id === frame) && !holdsRedaction(frame);
    if (isUnknown && !faults.has(UNKNOWN_FRAME)) faults.set(UNKNOWN_FRAME, `${pose} is in “${frame}”`);
  }
  return [...faults];
}
