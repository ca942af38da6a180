// A manifest gives no types, so position fields are found in the frames.
import type { SourceId } from '#shared/api/engine.ts';
import type { Cursor } from '#shared/api/queries.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { isJsonText, mainKindOf, tryDecode } from '#shared/codecs/registry.ts';
import { query } from '../../sdk/query.ts';
import { trailFieldsOf, type TrailField } from './stage/trail-fields.ts';

const SEARCHED_BYTES = 256 * 1024;

export const mayHaveTrails = (channel: Channel) => mainKindOf(channel) === 'values' && isJsonText(channel);

/** The fields of each channel that may have any, or `undefined` for one with no frame at the cursor. */
export function findTrailFields(id: SourceId, channels: Channel[], cursor: Cursor) {
  const search = async (channel: Channel): Promise<TrailField[] | undefined> => {
    const view = await query(id, 'frame', { channel: channel.id }, cursor);
    if (typeof view !== 'object') return undefined;
    const { payload } = view.frame;
    return payload.length > SEARCHED_BYTES
      ? []
      : trailFieldsOf(channel.id, tryDecode(channel, 'values', payload));
  };
  return Promise.all(channels.filter(mayHaveTrails).map(search));
}
