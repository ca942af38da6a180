// One frame as something that a language model can take in.
import type { VideoPicture } from '#shared/api/queries.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { pointerKeys, valueAt } from '#shared/base/json.ts';
import { messageOf } from '#shared/base/problem.ts';
import { levelDb } from '#shared/codecs/kinds/sound.ts';
import { faultOf } from '#shared/codecs/messages/message-type.ts';
import { decoderOf, hasKind, mainKindOf, mayHaveValues } from '#shared/codecs/registry.ts';
import { videoStill } from '../../../analysis/exports/video-still.ts';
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
  /** For a frame of video, which its payload alone does not give. */
  video?: VideoPicture;
}

export type Digest = Pick<ChannelView, 'state' | 'truncated' | 'picture' | 'note'> & { base64?: string };

const toMillimetre = (metres: number) => Math.round(metres * 1000) / 1000;

function summarizeCloud({ channel, payload }: DigestRequest): object {
  const { points, origin } = decoderOf(channel, 'cloud')(payload);
  if (points.length === 0) return { points: 0 };
  const extreme = (pick: (a: number, b: number) => number) =>
    [0, 1, 2].map((axis) =>
      toMillimetre(
        points.reduce((best, value, at) => (at % 3 === axis ? pick(best, value) : best), points[axis] ?? 0) +
          (origin?.[axis] ?? 0),
      ),
    );
  return { points: points.length / 3, min_m: extreme(Math.min), max_m: extreme(Math.max) };
}

function summarizeSound({ channel, payload }: DigestRequest): object {
  const sound = decoderOf(channel, 'audio')(payload);
  const level = levelDb(sound);
  return {
    duration_ms: Math.round((1000 * (sound.channels[0]?.length ?? 0)) / sound.rateHz),
    level_dbfs: Number.isFinite(level) ? Math.round(level) : null,
  };
}

function digestValues({ channel, payload, characters, pointer = '' }: DigestRequest): Digest {
  const decode = decoderOf(channel, hasKind(channel, 'values') ? 'values' : 'vendor-values');
  const part = valueAt(decode(payload), pointerKeys(pointer));
  if (part === undefined) return { note: 'The frame has nothing at that pointer.' };
  const { value, isCut } = fit(part, characters);
  return { state: value, truncated: isCut || undefined };
}

/** A frame that cannot be read gives a note, and leaves the other channels to be shown. */
export function digest(request: DigestRequest): Digest {
  const { channel, payload, picture, video, pointer } = request;
  try {
    if (picture) {
      const decoded = video ? videoStill(video, 'png') : decoderOf(channel, 'picture')(payload);
      const { facts, base64 } = pictureOf(decoded, picture);
      return { picture: facts, base64 };
    }
    // A topic's cloud or sound has fields too, which a pointer asks for.
    if (pointer !== undefined && mayHaveValues(channel)) return digestValues(request);
    if (mainKindOf(channel) === 'cloud') return { state: summarizeCloud(request) };
    if (hasKind(channel, 'audio')) return { state: summarizeSound(request) };
    if (mayHaveValues(channel)) return digestValues(request);
    return {
      state: { bytes: payload.length },
      note: faultOf(channel) ?? 'The studio does not decode this modality.',
    };
  } catch (error) {
    // The parser's message quotes a part of the payload, which could be a part of a token.
    return { note: error instanceof SyntaxError ? 'The frame is not JSON.' : messageOf(error) };
  }
}
