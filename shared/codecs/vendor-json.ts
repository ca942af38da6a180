import { isJsonModality } from '../awp/tables/modalities.ts';
import { unlessFlaggedDelta, type Codec } from './codec.ts';
import { decodeJson } from './json.ts';

export const vendorJson: Codec<'vendor-values'> = {
  kind: 'vendor-values',
  matches: ({ encoding }) => encoding !== 'json' && encoding.endsWith('json') && !isJsonModality(encoding),
  isKeyframe: unlessFlaggedDelta,
  decoder: () => (payload) => decodeJson(payload),
};
