// AWP's payloads as Foxglove's messages.
import type { Transform } from '#shared/awp/schemas/common.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import type { FrameTree } from '#shared/awp/schemas/session.ts';
import { readLens } from '#shared/codecs/kinds/lens.ts';
import {
  isCompressed,
  readScalars,
  roleOfFormat,
  rowBytesOf,
  type RawLayout,
} from '#shared/codecs/kinds/picture.ts';
import { decoderOf, describeLayout, isPicture, mainKindOf } from '#shared/codecs/registry.ts';
import type { FoxgloveName } from './foxglove-protobuf.ts';

export interface FoxgloveMessage {
  topic: string;
  type: FoxgloveName;
  fields: Record<string, unknown>;
}

export interface Timestamp {
  seconds: bigint;
  nanos: number;
}

const FLOAT32 = 7;
const IDENTITY: Transform = { p_m: [0, 0, 0], q: [0, 0, 0, 1] };
/** Foxglove's cameras look along z with y down; AWP's look along x with z up. */
const OPTICAL_IN_CAMERA: Transform = { p_m: [0, 0, 0], q: [-0.5, 0.5, -0.5, 0.5] };

const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView) =>
  new Uint8Array(buffer, byteOffset, byteLength);
const frameOf = ({ id, schema }: Channel) => (typeof schema.frame === 'string' ? schema.frame : id);

function lensOf(channel: Channel) {
  try {
    return isPicture(channel) ? readLens(channel.schema) : undefined;
  } catch {
    return undefined; // A picture without a field of view is still a picture.
  }
}

export const imageFrameOf = (channel: Channel) =>
  lensOf(channel) ? `${channel.id}_optical` : frameOf(channel);

function transformsMessage(
  timestamp: Timestamp,
  edges: (Transform & { frame: string; parent: string })[],
): FoxgloveMessage {
  const transforms = edges.map(({ frame, parent, p_m, q: [x, y, z, w] }) => ({
    timestamp,
    parentFrameId: parent,
    childFrameId: frame,
    translation: { x: p_m[0], y: p_m[1], z: p_m[2] },
    rotation: { x, y, z, w },
  }));
  return { topic: '/tf', type: 'FrameTransforms', fields: { transforms } };
}

/** What holds for a whole session: its fixed frames and its cameras. */
export function sessionMessages(
  tree: FrameTree | undefined,
  channels: Channel[],
  timestamp: Timestamp,
): FoxgloveMessage[] {
  const edges = (tree?.frames ?? []).flatMap(({ id, parent, transform }) =>
    parent !== null && transform ? [{ frame: id, parent, ...transform }] : [],
  );
  const calibrations = channels.flatMap((channel): FoxgloveMessage[] => {
    const lens = lensOf(channel);
    if (!lens) return [];
    const frameId = imageFrameOf(channel);
    edges.push({
      frame: frameId,
      parent: frameOf(channel),
      ...(lens.isOptical ? IDENTITY : OPTICAL_IN_CAMERA),
    });
    const [width, height] = [
      Math.round(Number(channel.schema.width)),
      Math.round(Number(channel.schema.height)),
    ];
    const [f, cx, cy] = [height / 2 / lens.halfHeight, width / 2, height / 2];
    const matrices = {
      K: [f, 0, cx, 0, f, cy, 0, 0, 1],
      R: [1, 0, 0, 0, 1, 0, 0, 0, 1],
      P: [f, 0, cx, 0, 0, f, cy, 0, 0, 0, 1, 0],
    };
    const fields = { timestamp, frameId, width, height, ...matrices };
    return [{ topic: `/${channel.id}/calibration`, type: 'CameraCalibration', fields }];
  });
  return [...(edges.length > 0 ? [transformsMessage(timestamp, edges)] : []), ...calibrations];
}

function rawImage(payload: Uint8Array, layout: RawLayout) {
  const { format, width, height, stride } = layout;
  if (roleOfFormat(format) === 'depth')
    return { width, height, encoding: '32FC1', step: 4 * width, data: bytesOf(readScalars(payload, layout)) };
  if (format === 'mono16')
    return {
      width,
      height,
      encoding: format,
      step: 2 * width,
      data: bytesOf(Uint16Array.from(readScalars(payload, layout))),
    };
  const step = rowBytesOf(format, width);
  const rows = Array.from({ length: height }, (_, row) =>
    payload.subarray(row * stride, row * stride + step),
  );
  return { width, height, encoding: format, step, data: Buffer.concat(rows) };
}

/** Nothing where Foxglove has no schema for the channel. Throws on a payload that does not fit its layout. */
export function frameMessage(
  channel: Channel,
  payload: Uint8Array,
  timestamp: Timestamp,
): FoxgloveMessage | undefined {
  const message = (type: FoxgloveName, fields: object) => ({
    topic: `/${channel.id}`,
    type,
    fields: { timestamp, ...fields },
  });
  switch (mainKindOf(channel)) {
    case 'transforms':
      return transformsMessage(timestamp, decoderOf(channel, 'transforms')(payload).transforms);
    case 'picture': {
      const picture = decoderOf(channel, 'picture')(payload);
      const frameId = imageFrameOf(channel);
      return isCompressed(picture)
        ? message('CompressedImage', { frameId, format: picture.format, data: picture.bytes })
        : message('RawImage', { frameId, ...rawImage(picture.bytes, picture) });
    }
    case 'cloud':
      return message('PointCloud', {
        frameId: frameOf(channel),
        pose: { position: {}, orientation: { w: 1 } },
        pointStride: 12,
        fields: ['x', 'y', 'z'].map((name, index) => ({ name, offset: 4 * index, type: FLOAT32 })),
        data: bytesOf(decoderOf(channel, 'cloud')(payload).points),
      });
    case 'audio': {
      // Foxglove has only this format of samples.
      const { sample_format, rate_hz, channels = 1 } = describeLayout(channel, payload);
      if (sample_format !== 's16le') return undefined;
      return message('RawAudio', {
        format: 'pcm-s16',
        sampleRate: rate_hz,
        numberOfChannels: channels,
        data: payload,
      });
    }
    default:
      return undefined;
  }
}
