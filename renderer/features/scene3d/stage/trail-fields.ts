// The positions in a channel's values that can leave a trail.
import { toPointer } from '#shared/base/json.ts';
import { findPositions } from '#shared/codecs/positions.ts';

export const MAX_TRAILS_PER_CHANNEL = 8;
export const MAX_TRAILS = 32;

export interface TrailField {
  channel: string;
  path: string;
  title: string;
  /** The frame that the payload itself names. */
  frame?: string;
  /** Where something is, as against a size, a goal or one of a list. */
  isCurrentPosition: boolean;
}

export const trailFieldsOf = (channel: string, payload: unknown): TrailField[] =>
  findPositions(payload)
    .positions.map(({ keys, frame, isPlace }) => ({
      channel,
      path: toPointer(keys),
      title: `${channel} ${keys.join('.')}`,
      frame,
      isCurrentPosition: isPlace && !keys.some((key) => /target|goal|setpoint|^\d+$/i.test(key)),
    }))
    .sort((a, b) => Number(b.isCurrentPosition) - Number(a.isCurrentPosition))
    .slice(0, MAX_TRAILS_PER_CHANNEL);

/** A channel of poses has one position, which needs no path. */
export const poseTrail = ({ id }: { id: string }): TrailField => ({
  channel: id,
  path: '',
  title: id,
  isCurrentPosition: true,
});

/** A field's row in the Layers menu. */
export const trailRow = ({ channel, path, title, frame, isCurrentPosition }: TrailField) => ({
  key: `trail:${channel}${path}`,
  title,
  frame,
  isOnByDefault: isCurrentPosition,
});
