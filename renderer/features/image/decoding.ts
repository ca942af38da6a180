import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { isCompressed, readColors, readScalars, roleOfFormat } from '#shared/codecs/kinds/picture.ts';
import { decoderOf } from '#shared/codecs/registry.ts';
import { colorTable, type ColorMap } from '../../ui/color-maps.ts';

export interface DecodeRequest {
  channel: Channel;
  payload: Uint8Array;
  colorMap: ColorMap;
  /** An end that is left out follows the frame's own values. */
  range: { min?: number; max?: number };
}

export interface DecodedImage {
  bitmap: ImageBitmap;
  /** For an image of one number per pixel: those numbers (NaN is no data), and the range that was coloured. */
  scalars?: { values: Float32Array; min: number; max: number };
}

export type NumberedImage = DecodedImage & { seq: number };

export async function decodeImage({
  channel,
  payload,
  colorMap,
  range,
}: DecodeRequest): Promise<DecodedImage> {
  const picture = decoderOf(channel, 'picture')(payload);
  if (isCompressed(picture)) {
    const bitmap = await createImageBitmap(
      new Blob([picture.bytes as Uint8Array<ArrayBuffer>], { type: `image/${picture.format}` }),
    ).catch(() => {
      throw new Error(`This frame is not a ${picture.format.toUpperCase()} that can be decoded.`);
    });
    return { bitmap };
  }
  const toBitmap = (rgba: Uint8ClampedArray<ArrayBuffer>) =>
    createImageBitmap(new ImageData(rgba, picture.width, picture.height));
  if (roleOfFormat(picture.format) === 'color')
    return { bitmap: await toBitmap(readColors(picture.bytes, picture)) };

  const values = readScalars(picture.bytes, picture);
  let [lowest, highest] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < lowest) lowest = value;
    if (value > highest) highest = value;
  }
  const { min = lowest, max = highest } = range;
  const table = new Uint32Array(colorTable(colorMap).buffer);
  // No data stays transparent.
  const pixels = new Uint32Array(values.length);
  values.forEach((value, index) => {
    const share = max === min ? 0.5 : Math.min(1, Math.max(0, (value - min) / (max - min)));
    if (!Number.isNaN(value)) pixels[index] = table[Math.round(share * 255)] ?? 0;
  });
  return { bitmap: await toBitmap(new Uint8ClampedArray(pixels.buffer)), scalars: { values, min, max } };
}
