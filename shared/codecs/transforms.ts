// `awp.tf`, whose payload AWP leaves open: {transforms: [{frame, parent, p_m, q}]}, each a child in its parent.
import type { Channel } from '../awp/schemas/manifest.ts';
import { valueAt } from '../base/json.ts';
import { unlessFlaggedDelta, type Codec } from './codec.ts';
import { decodeJson } from './json.ts';
import type { FrameInParent, Transforms } from './kinds/transforms.ts';
import { readPose } from './scene-graph.ts';

export const TF_CHANNEL = 'awp.tf';

/** Throws a sentence if the payload has no list of transforms; a bad entry is only counted. */
export function readTransforms(payload: Uint8Array): Transforms {
  const entries = valueAt(decodeJson(payload), ['transforms']);
  if (!Array.isArray(entries)) throw new Error('The frame has no list of transforms.');
  // Every message is read as it is recorded, so this builds nothing that it does not return.
  const transforms: FrameInParent[] = [];
  for (const entry of entries) {
    const pose = readPose(entry);
    const { parent } = pose ? (entry as { parent?: unknown }) : {};
    if (pose && typeof parent === 'string')
      transforms.push({ frame: pose.frame, p_m: pose.p_m, q: pose.q, parent });
  }
  return { transforms, skipped: entries.length - transforms.length };
}

export const transforms: Codec<'transforms'> = {
  kind: 'transforms',
  matches: ({ id }) => id === TF_CHANNEL,
  isKeyframe: unlessFlaggedDelta,
  decoder: () => readTransforms,
};

/** A log may lack its manifest, and AWP reserves this name. */
export const UNDECLARED_TF: Channel = {
  id: TF_CHANNEL,
  modality: 'proprio/json',
  rate_hz: null,
  loss_class: 'reliable',
  schema: {},
};
