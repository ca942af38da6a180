// Reads what may be a robot's joints at the cursor: as they are measured, and as they are commanded.
import type { SourceId } from '#shared/api/engine.ts';
import type { Cursor, FrameView } from '#shared/api/queries.ts';
import { findActionType, findChannel } from '#shared/awp/manifest.ts';
import type { Channel, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { hasKind, mainKindOf, roleOf, tryDecode } from '#shared/codecs/registry.ts';
import { jointValuesIn, jointValuesOf, type JointValue } from '#shared/robots/joint-values.ts';
import { query } from '../../../../sdk/query.ts';
import type { Draft } from '../../../../sdk/source.ts';

const MAX_CHANNELS = 16;
const SEARCHED_BYTES = 64 * 1024;
const MAX_OPEN_ACTIONS = 8;

/** Those that may tell of joints, the likeliest first. */
export const jointChannels = (channels: Channel[]) =>
  channels
    .filter(
      (channel) =>
        hasKind(channel, 'joints') || (mainKindOf(channel) === 'values' && roleOf(channel) !== 'events'),
    )
    .sort((a, b) => Number(roleOf(b) === 'proprioception') - Number(roleOf(a) === 'proprioception'))
    .slice(0, MAX_CHANNELS);

function valuesIn(channel: Channel, { frame: { payload } }: FrameView): JointValue[] {
  if (hasKind(channel, 'joints'))
    return jointValuesOf(channel.id, tryDecode(channel, 'joints', payload) ?? []);
  return payload.length > SEARCHED_BYTES
    ? []
    : jointValuesIn(channel.id, channel.schema, tryDecode(channel, 'values', payload));
}

export async function readJoints(id: SourceId, channels: Channel[], cursor: Cursor) {
  const read = async (channel: Channel) => {
    const view = await query(id, 'frame', { channel: channel.id }, cursor);
    return typeof view === 'object' ? [{ view, values: valuesIn(channel, view) }] : [];
  };
  const found = (await Promise.all(channels.map(read))).flat();
  return { views: found.map(({ view }) => view), values: found.flatMap(({ values }) => values) };
}

export const paramValues = (manifest: WorldManifest, { type, params }: Pick<Draft, 'type' | 'params'>) =>
  jointValuesIn('', findActionType(manifest, type)?.params_schema, params);

/** Those of the actions under way, as in teleoperation. */
export async function readSetpoints(
  id: SourceId,
  manifest: WorldManifest,
  cursor: Cursor,
): Promise<JointValue[]> {
  if (!manifest.command_channels) return [];
  const { actions } = await query(id, 'actions', { limit: MAX_OPEN_ACTIONS, onlyOpen: true }, cursor);
  const streamed = actions.map(async ({ submit, submittedNs }) => {
    const channel = findChannel(manifest, findActionType(manifest, submit.type)?.command_channel ?? '');
    const view = channel && (await query(id, 'frame', { channel: channel.id }, cursor));
    return channel && typeof view === 'object' && view.timeNs > submittedNs ? valuesIn(channel, view) : [];
  });
  return (await Promise.all(streamed)).flat();
}
