// One frame as something that a language model can take in.
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { isJsonModality } from '#shared/awp/modalities.ts';
import { pointerKeys, valueAt } from '#shared/base/json.ts';
import { decodeJson } from '#shared/codecs/json.ts';
import { decodePcm, levelDb } from '#shared/codecs/pcm.ts';
import { readPointCloud } from '#shared/codecs/point-cloud.ts';
import { messageOf } from '#shared/base/problem.ts';
import { fit } from '../fit.ts';
import type { ChannelView } from '../shapes.ts';
import { pictureOf, type PictureLimits } from './picture.ts';

export interface DigestRequest {
  channel: Channel;
  payload: Uint8Array;
  characters: number;
  pointer?: string;
  /** Set if the frame is to be shown as a picture. */
  picture?: PictureLimits;
}

export type Digest = Pick<ChannelView, 'state' | 'truncated' | 'picture' | 'note'> & { base64?: string };

const toMillimetre = (metres: number) => Math.round(metres * 1000) / 1000;

function summarizeCloud({ channel, payload }: DigestRequest): object {
  const { points } = readPointCloud(payload, channel.schema);
  if (points.length === 0) return { points: 0 };
  const extreme = (pick: (a: number, b: number) => number) =>
    [0, 1, 2].map((axis) =>
      toMillimetre(
        points.reduce((best, value, at) => (at % 3 === axis ? pick(best, value) : best), points[axis] ?? 0),
      ),
    );
  return { points: points.length / 3, min_m: extreme(Math.min), max_m: extreme(Math.max) };
}

function summarizeSound({ channel, payload }: DigestRequest): object {
  const sound = decodePcm(channel.schema, payload);
  const level = levelDb(sound);
  return {
    duration_ms: Math.round((1000 * (sound.channels[0]?.length ?? 0)) / sound.rateHz),
    level_dbfs: Number.isFinite(level) ? Math.round(level) : null,
  };
}

function digestJson({ payload, characters, pointer = '' }: DigestRequest): Digest {
  const part = valueAt(decodeJson(payload), pointerKeys(pointer));
  if (part === undefined) return { note: 'The frame has nothing at that pointer.' };
  const { value, isCut } = fit(part, characters);
  return { state: value, truncated: isCut || undefined };
}

/** A frame that cannot be read gives a note, and leaves the other channels to be shown. */
export function digest(request: DigestRequest): Digest {
  const { channel, payload, picture } = request;
  const { modality } = channel;
  try {
    if (picture) {
      const { facts, base64 } = pictureOf(channel, payload, picture);
      return { picture: facts, base64 };
    }
    if (isJsonModality(modality) || /[/+]json$/.test(modality)) return digestJson(request);
    if (modality === 'pointcloud/xyz32') return { state: summarizeCloud(request) };
    if (modality === 'audio/pcm') return { state: summarizeSound(request) };
    return { state: { bytes: payload.length }, note: 'The studio does not decode this modality.' };
  } catch (error) {
    // The parser's message quotes a part of the payload, which could be a part of a token.
    return { note: error instanceof SyntaxError ? 'The frame is not JSON.' : messageOf(error) };
  }
}
