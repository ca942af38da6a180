import type { VideoView } from '#shared/api/queries.ts';
import type { Frame as WireFrame } from '#shared/awp/frames.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { declined, messageOf } from '#shared/base/problem.ts';
import {
  isCompressed,
  readColors,
  readScalars,
  roleOfFormat,
  type Picture as Encoded,
} from '#shared/codecs/kinds/picture.ts';
import { faultOf } from '#shared/codecs/messages/message-type.ts';
import { decoderOf, hasKind, isVideo, mainKindOf, tryDecodeValues } from '#shared/codecs/registry.ts';
import { decompress } from '../analysis/exports/pixels.ts';
import { videoStill } from '../analysis/exports/video-still.ts';
import type { Frame, FrameKind, FrameValues, Picture } from './types/index.ts';

export interface FrameToDecode {
  channel: string;
  /** Absent if no manifest declares it. */
  declared: Channel | undefined;
  session: string;
  frame: WireFrame;
  isDelta: boolean;
  /** Looks up the frames that a frame of video depends on, where they have been kept. */
  findVideo?: (channel: Channel) => VideoView | undefined;
}

function pixelsOf(picture: Encoded): Picture {
  if (isCompressed(picture)) {
    const { width, height, data } = decompress(picture);
    return { width, height, format: 'rgba8', pixels: data };
  }
  const { format, width, height, bytes } = picture;
  return roleOfFormat(format) === 'color'
    ? { width, height, format: 'rgba8', pixels: new Uint8Array(readColors(bytes, picture).buffer) }
    : {
        width,
        height,
        format: format === 'mono16' ? format : 'depth32f',
        pixels: readScalars(bytes, picture),
      };
}

function valuesOf(channel: Channel | undefined, payload: Uint8Array): unknown {
  if (channel && hasKind(channel, 'values')) return decoderOf(channel, 'values')(payload);
  const values = tryDecodeValues(channel, payload);
  if (values === undefined) throw new Error('It is not JSON.');
  return values;
}

function required(channel: Channel | undefined): Channel {
  if (!channel) throw new Error('No manifest declares its channel.');
  return channel;
}

const DECODERS: {
  [Kind in FrameKind]: (channel: Channel | undefined, payload: Uint8Array) => FrameValues[Kind];
} = {
  values: valuesOf,
  picture: (channel, payload) => pixelsOf(decoderOf(required(channel), 'picture')(payload)),
  video(channel, payload) {
    const { codec, isKey, bytes } = decoderOf(required(channel), 'video')(payload);
    return { codec, isKeyframe: isKey, bytes };
  },
  cloud: (channel, payload) => decoderOf(required(channel), 'cloud')(payload),
  transforms: (channel, payload) => decoderOf(required(channel), 'transforms')(payload),
  scene: (channel, payload) => decoderOf(required(channel), 'scene')(payload),
  audio: (channel, payload) => decoderOf(required(channel), 'audio')(payload),
  bytes: (_, payload) => payload,
};

function videoPicture(channel: Channel, findVideo: FrameToDecode['findVideo']) {
  if (!findVideo)
    throw new Error(
      'A session keeps only the newest frame of a video. Ask for `video`, or read a recording.',
    );
  const { picture, hold } = findVideo(channel) ?? {};
  if (!picture) throw new Error(hold?.detail);
  return { value: pixelsOf(videoStill(picture, 'png')), problem: hold?.detail };
}

function ownKindOf(channel: Channel | undefined): FrameKind {
  const kind = channel ? (mainKindOf(channel) ?? 'bytes') : 'values';
  if (kind === 'video') return 'bytes';
  return Object.hasOwn(DECODERS, kind) ? (kind as FrameKind) : 'values';
}

/** The result owns its memory. */
export function decodeFrame(
  { channel, declared, session, frame, isDelta, findVideo }: FrameToDecode,
  asked: FrameKind | undefined,
): Frame {
  if (asked !== undefined && !Object.hasOwn(DECODERS, asked))
    throw declined(`There is no kind “${asked}”`, {
      advice: `Choose from: ${Object.keys(DECODERS).join(', ')}.`,
    });
  const { seq, ts_mono_ns, tick } = frame;
  const [stamp, payload] = [{ channel, session, seq, ts_mono_ns, tick }, new Uint8Array(frame.payload)];
  const kind = asked ?? ownKindOf(declared);
  try {
    const fault = declared && faultOf(declared);
    if (fault && asked !== 'bytes') throw new Error(fault);
    if (isDelta && kind !== 'bytes') throw new Error('It is a delta, for which AWP defines no encoding.');
    if (kind === 'picture' && declared && isVideo(declared))
      return { ...stamp, kind, ...videoPicture(declared, findVideo) };
    return { ...stamp, kind, value: DECODERS[kind](declared, payload) } as Frame;
  } catch (error) {
    if (asked === undefined) return { ...stamp, kind: 'bytes', value: payload, problem: messageOf(error) };
    throw declined(`Frame ${seq} of ${channel} cannot be decoded as ${kind}`, { detail: messageOf(error) });
  }
}
