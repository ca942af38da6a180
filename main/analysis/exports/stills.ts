import { encode } from 'fast-png';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { checkJpegSize } from '#shared/codecs/jpeg.ts';
import { readColors, readRawLayout, readScalars } from '#shared/codecs/raw-image.ts';

function toPng(schema: Channel['schema'], payload: Uint8Array): Uint8Array {
  const layout = readRawLayout(schema, payload.length);
  const { format, width, height } = layout;
  if (format === 'rgb8' || format === 'bgr8')
    return encode({ width, height, data: readColors(payload, layout) });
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
export function stillOf({ modality, schema }: Channel, payload: Uint8Array) {
  if (modality !== 'image/jpeg') return { type: 'image/png', bytes: toPng(schema, payload) };
  checkJpegSize(payload);
  return { type: modality, bytes: payload };
}

export function stillUrl(channel: Channel, payload: Uint8Array): string {
  const { type, bytes } = stillOf(channel, payload);
  return `data:${type};base64,${Buffer.from(bytes).toString('base64')}`;
}
