import { encode } from 'fast-png';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import {
  isCompressed,
  readColors,
  readScalars,
  roleOfFormat,
  type RawLayout,
} from '#shared/codecs/kinds/picture.ts';
import { decoderOf } from '#shared/codecs/registry.ts';

function toPng(payload: Uint8Array, layout: RawLayout): Uint8Array {
  const { format, width, height } = layout;
  if (roleOfFormat(format) === 'color') return encode({ width, height, data: readColors(payload, layout) });
  const values = readScalars(payload, layout);
  const highest = values.reduce((most, value) => (value > most ? value : most), 0);
  return encode({
    width,
    height,
    channels: 1,
    data: Uint8Array.from(values, (value) => (255 * value) / highest),
  });
}

/** A picture in a format that anything opens. Throws on a payload that does not fit its layout, or is too large. */
export function stillOf(channel: Channel, payload: Uint8Array) {
  const picture = decoderOf(channel, 'picture')(payload);
  return isCompressed(picture)
    ? { type: `image/${picture.format}`, bytes: picture.bytes }
    : { type: 'image/png', bytes: toPng(picture.bytes, picture) };
}

export function stillUrl(channel: Channel, payload: Uint8Array): string {
  const { type, bytes } = stillOf(channel, payload);
  return `data:${type};base64,${Buffer.from(bytes).toString('base64')}`;
}
