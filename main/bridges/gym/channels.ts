// Each observation channel of any environment: what the manifest says of it, and how it is read from a state.
import { JpegEncoder } from '#shared/codecs/jpeg-encoder.ts';
import type { State } from './environment.ts';
import type { Description } from './protocol.ts';
import { fieldSchema, fieldsOf, numberType, objectSchema, ownBounds, readFields } from './spaces.ts';

export interface ChannelSource {
  id: string;
  modality: string;
  schema: object;
  /** In streaming. Without it the channel has a frame for each step. */
  maxRateHz?: number;
  read(state: State): Uint8Array | undefined;
}

export const DISPLAY_RATE_HZ = 30;
/** The world stands still while it is drawn, so drawing may take only this share of the time. */
const DRAWING_SHARE = 0.4;

export const json = (value: unknown) => Buffer.from(JSON.stringify(value));
const described = (type: string, description: string) => ({ type, description });

/** `first` is the index of the observation's first double in a state's data. */
export function observationChannels({ observation }: Description, first: number): ChannelSource[] {
  const fields = fieldsOf(observation, 'observation');
  const numeric = fields.filter(({ isImage }) => !isImage);
  const numbers = numeric.reduce((total, { size }) => total + size, 0);
  const values: ChannelSource = {
    id: 'observation',
    modality: 'proprio/json',
    schema: objectSchema(
      numeric.map((it) => [it.name, { ...fieldSchema(it, numberType(it)), ...ownBounds(it) }]),
    ),
    read: ({ data }) => json(readFields(numeric, data, first)),
  };
  const images = fields
    .filter(({ isImage }) => isImage)
    .map(({ name, at, size, shape: [height, width = 0] }): ChannelSource => {
      const start = 8 * (first + numbers) + at - numbers;
      return {
        id: fields.length === 1 ? values.id : `${values.id}.${name}`,
        modality: 'image/raw',
        schema: { format: 'rgb8', width, height, stride: 3 * width },
        read: ({ data }) => data.subarray(start, start + size),
      };
    });
  return numeric.length > 0 ? [values, ...images] : images;
}

export const OUTCOME_CHANNELS: ChannelSource[] = [
  {
    id: 'reward',
    modality: 'text/event+json',
    schema: objectSchema([
      ['reward', described('number', 'Of the last step.')],
      ['return', described('number', 'The sum of this episode’s rewards.')],
    ]),
    read: ({ reward, totalReward }) => json({ reward, return: totalReward }),
  },
  {
    id: 'termination',
    modality: 'text/event+json',
    schema: objectSchema([
      ['terminated', described('boolean', 'The episode reached a terminal state. The next step resets it.')],
      ['truncated', described('boolean', 'The episode was cut short. The next step resets it.')],
      ['episode_steps', described('integer', 'Steps since the episode began.')],
    ]),
    read: ({ terminated, truncated, steps }) => json({ terminated, truncated, episode_steps: steps }),
  },
  {
    id: 'info',
    modality: 'text/event+json',
    schema: described('object', 'The environment’s info.'),
    read: ({ info }) => info,
  },
];

export function cameraChannel(
  { width, height, seconds }: NonNullable<Description['picture']>,
  render: () => Uint8Array | undefined,
): ChannelSource {
  const encoder = new JpegEncoder(width, height);
  return {
    id: 'camera',
    modality: 'image/jpeg',
    schema: { width, height, color_space: 'srgb', description: 'What the environment renders.' },
    maxRateHz: Math.min(DISPLAY_RATE_HZ, DRAWING_SHARE / seconds),
    read() {
      const pixels = render();
      if (pixels && pixels.length !== 3 * width * height)
        throw new Error(`The environment’s picture is no longer ${width} × ${height}.`);
      return pixels && encoder.encode(pixels);
    },
  };
}
