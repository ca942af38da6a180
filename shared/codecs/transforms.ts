// `awp.tf`, whose payload AWP leaves open: {transforms: [{frame, parent, p_m, q}]}, each a child in its parent.
import { valueAt } from '../base/json.ts';
import { unlessFlaggedDelta, type Codec } from './codec.ts';
import { decodeJson } from './json.ts';
import type { Transforms } from './kinds/transforms.ts';
import { readPose } from './scene-graph.ts';

export const TF_CHANNEL = 'awp.tf';

/** Throws a sentence if the payload has no list of transforms; a bad entry is only counted. */
export function readTransforms(payload: Uint8Array): Transforms {
  const entries = valueAt(decodeJson(payload), ['transforms']);
  if (!Array.isArray(entries)) throw new Error('The frame has no list of transforms.');
  const transforms = entries.flatMap((entry) => {
    const [pose, parent] = [readPose(entry), valueAt(entry, ['parent'])];
    return pose && typeof parent === 'string' ? [{ ...pose, parent }] : [];
  });
  return { transforms, skipped: entries.length - transforms.length };
}

export const transforms: Codec<'transforms'> = {
  kind: 'transforms',
  matches: ({ id }) => id === TF_CHANNEL,
  isKeyframe: unlessFlaggedDelta,
  decoder: () => readTransforms,
};
