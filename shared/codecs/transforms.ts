// `awp.tf`, whose payload AWP leaves open: {transforms: [{frame, parent, p_m, q}]}, each a child in its parent.
import type { Pose } from '../awp/schemas/common.ts';
import { valueAt } from '../base/json.ts';
import { decodeJson } from './json.ts';
import { readPose } from './scene-graph.ts';

export const TF_CHANNEL = 'awp.tf';

export interface FrameInParent extends Pose {
  parent: string;
}

/** Throws a sentence if the payload has no list of transforms; a bad entry is only counted. */
export function readTransforms(payload: Uint8Array): { transforms: FrameInParent[]; skipped: number } {
  const entries = valueAt(decodeJson(payload), ['transforms']);
  if (!Array.isArray(entries)) throw new Error('The frame has no list of transforms.');
  const transforms = entries.flatMap((entry) => {
    const [pose, parent] = [readPose(entry), valueAt(entry, ['parent'])];
    return pose && typeof parent === 'string' ? [{ ...pose, parent }] : [];
  });
  return { transforms, skipped: entries.length - transforms.length };
}
