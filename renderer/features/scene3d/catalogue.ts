// Which layers a world has.
import { isImageModality } from '#shared/awp/modalities.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { toPointer } from '#shared/base/json.ts';
import { findPositions } from '#shared/codecs/positions.ts';
import { isSceneChannel } from '#shared/codecs/scene-graph.ts';

export const MAX_TRAILS_PER_CHANNEL = 8;
export const MAX_TRAILS = 32;

export interface TrailField {
  channel: string;
  path: string;
  title: string;
  /** The frame that the payload itself names. */
  frame?: string;
  /** Where something is, as against a size, a goal or one of a list. */
  isWhereabouts: boolean;
}

type Kind =
  | { kind: 'grid' | 'frames' | 'frame-names' | 'envelopes' | 'targets' | 'labels' | 'relations' }
  | { kind: 'entities' | 'cloud' | 'frustum'; channelId: string }
  | { kind: 'trail'; channelId: string; field: TrailField; colorIndex: number };

export type LayerEntry = Kind & {
  /** Names the layer in saved layouts. */
  key: string;
  title: string;
  group: 'Scene' | 'Points' | 'Cameras' | 'Trails' | 'Guides';
  isOn: boolean;
};

export const frameNamedBy = ({ frame }: Record<string, unknown>) =>
  typeof frame === 'string' ? frame : undefined;

const isImage = ({ modality }: Channel) => isImageModality(modality);
const isDepth = ({ modality, schema }: Channel) => modality === 'image/raw' && schema.format === 'depth32f';

export const trailFieldsOf = (channel: string, payload: unknown): TrailField[] =>
  findPositions(payload)
    .positions.map(({ keys, frame, isPlace }) => ({
      channel,
      path: toPointer(keys),
      title: `${channel} ${keys.join('.')}`,
      frame,
      isWhereabouts: isPlace && !keys.some((key) => /target|goal|setpoint|^\d+$/i.test(key)),
    }))
    .sort((a, b) => Number(b.isWhereabouts) - Number(a.isWhereabouts))
    .slice(0, MAX_TRAILS_PER_CHANNEL);

/** `channels` have the user's layout keys laid over their schemas, and `switched` is the user's choice by key. */
export function listLayers(channels: Channel[], trails: TrailField[], switched: Record<string, unknown>) {
  const entry = (kind: Kind, group: LayerEntry['group'], title: string, isUsual = true): LayerEntry => {
    const place = 'field' in kind ? kind.field.path : '';
    const key = 'channelId' in kind ? `${kind.kind}:${kind.channelId}${place}` : kind.kind;
    const choice = switched[key];
    return { ...kind, key, title, group, isOn: typeof choice === 'boolean' ? choice : isUsual };
  };
  const scenes = channels.filter(isSceneChannel);
  const clouds = channels.filter((channel) => channel.modality === 'pointcloud/xyz32' || isDepth(channel));
  const hasLens = ({ schema }: Channel) => schema.frame !== undefined && schema.fov_y_rad !== undefined;
  const images = channels.filter(isImage);
  // Colour and depth from one camera need only one frustum.
  const isFirstOnItsFrame = (channel: Channel) =>
    images.find((other) => hasLens(other) && other.schema.frame === channel.schema.frame) === channel;

  return [
    ...scenes.map(({ id }) => entry({ kind: 'entities', channelId: id }, 'Scene', id)),
    ...(scenes.length > 0
      ? [
          entry({ kind: 'labels' }, 'Scene', 'Labels'),
          entry({ kind: 'relations' }, 'Scene', 'All relations', false),
        ]
      : []),
    ...clouds.map(({ id }) => entry({ kind: 'cloud', channelId: id }, 'Points', id)),
    ...images.map((channel) =>
      entry(
        { kind: 'frustum', channelId: channel.id },
        'Cameras',
        `${channel.id} frustum`,
        isFirstOnItsFrame(channel),
      ),
    ),
    // The first series colour is the accent, which marks the selection and running actions.
    ...trails.map((field, index) =>
      entry(
        { kind: 'trail', channelId: field.channel, field, colorIndex: index + 1 },
        'Trails',
        field.title,
        field.isWhereabouts,
      ),
    ),
    entry({ kind: 'targets' }, 'Guides', 'Action targets'),
    entry({ kind: 'envelopes' }, 'Guides', 'Envelopes'),
    entry({ kind: 'frames' }, 'Guides', 'Frames'),
    entry({ kind: 'frame-names' }, 'Guides', 'Frame names', scenes.length === 0),
    entry({ kind: 'grid' }, 'Guides', 'Grid'),
  ];
}
