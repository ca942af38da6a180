import type { Quaternion, Vec3 } from '../awp/schemas/common.ts';
import type { FrameTree } from '../awp/schemas/session.ts';
import { isObject, toPointer } from '../base/json.ts';
import { isNumbers } from '../codecs/json.ts';
import { holdsRedaction } from '../data/redaction.ts';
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
export function poseFaults(
  root: unknown,
  tree: FrameTree | undefined,
): Iterable<[rule: Rule, detail: string]> {
  const faults = new Map<Rule, string>();
  const keys: (string | number)[] = [];
  const note = (rule: Rule, what: string) => {
    if (!faults.has(rule)) faults.set(rule, `the pose at ${toPointer(keys) || 'the top'} ${what}`);
  };
  const enter = (key: string | number, child: unknown, frame: string | undefined) => {
    if (typeof child !== 'object' || child === null) return;
    keys.push(key);
    visit(child, frame);
    keys.pop();
  };
  // It sees every payload of a file, so it allocates nothing for a value that is no pose.
  function visit(value: unknown, outerFrame: string | undefined): void {
    if (Array.isArray(value)) {
      for (let index = 0; index < value.length; index++)
        if (typeof value[index] === 'object') enter(index, value[index], outerFrame);
    } else if (isObject(value)) {
      const { p_m, q } = value;
      const frame = typeof value.frame === 'string' ? value.frame : outerFrame;
      if (isNumbers<Vec3>(p_m, 3) && isNumbers<Quaternion>(q, 4)) {
        if (!isUnit(q)) note(NOT_UNIT, `has q ${JSON.stringify(q)}`);
        if (
          tree &&
          frame !== undefined &&
          !tree.frames.some(({ id }) => id === frame) &&
          !holdsRedaction(frame)
        )
          note(UNKNOWN_FRAME, `is in “${frame}”`);
      }
      for (const key in value) enter(key, value[key], frame);
    }
  }
  visit(root, undefined);
  return faults;
}
