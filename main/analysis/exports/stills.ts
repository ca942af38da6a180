import { encode } from 'fast-png';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { LimitError } from '#shared/base/limits.ts';
import {
  isCompressed,
  readColors,
  readScalars,
  roleOfFormat,
  type CompressedPicture,
  type RawLayout,
} from '#shared/codecs/kinds/picture.ts';
import { decoderOf, isVideo } from '#shared/codecs/registry.ts';
import type { Source } from '../../recording/source.ts';
import { videoAt } from '../queries/video.ts';
import { NoFfmpegError, videoStill } from './video-still.ts';

/** A raw picture as RGBA, or as greys up to its highest value. */
export function samplesOf(payload: Uint8Array, layout: RawLayout) {
  const { format, width, height } = layout;
  if (roleOfFormat(format) === 'color')
    return { width, height, channels: 4, data: readColors(payload, layout) };
  const values = readScalars(payload, layout);
  const highest = values.reduce((most, value) => (value > most ? value : most), 0);
  return { width, height, channels: 1, data: Uint8Array.from(values, (value) => (255 * value) / highest) };
}

export interface Still extends CompressedPicture {
  /** Set if the frame is of a video that could not go on: when the picture that was held in its place had come. */
  heldNs?: number;
}

/** A frame's picture in a format that anything opens. Throws if it cannot be decoded, or is too large. */
export function stillOf(source: Source, channel: Channel, timeNs: number, payload: Uint8Array): Still {
  if (isVideo(channel)) {
    const { picture, hold } = videoAt(source, channel, timeNs) ?? {};
    if (!picture) throw new Error(hold?.detail);
    return { ...videoStill(picture, 'jpeg'), heldNs: hold && picture.timeNs };
  }
  const picture = decoderOf(channel, 'picture')(payload);
  return isCompressed(picture)
    ? picture
    : { format: 'png', bytes: encode(samplesOf(picture.bytes, picture)) };
}

/** What an export says that it left out, when `stillOf` has thrown. */
export function omittedStills(error: unknown): string {
  if (error instanceof NoFfmpegError) return 'pictures from video, which it takes ffmpeg to decode';
  return error instanceof LimitError ? 'pictures past the size limit' : 'pictures that cannot be decoded';
}

export const stillUrl = ({ format, bytes }: Still) =>
  `data:image/${format};base64,${Buffer.from(bytes).toString('base64')}`;
