import { colorTable, type ColorMap } from '../../ui/color-maps.ts';
import { checkJpegSize } from '#shared/codecs/jpeg.ts';
import { readColors, readRawLayout, readScalars } from '#shared/codecs/raw-image.ts';

export interface DecodeRequest {
  modality: string;
  schema: Record<string, unknown>;
  payload: Uint8Array;
  colorMap: ColorMap;
  /** An end that is left out follows the frame's own values. */
  range: { min?: number; max?: number };
}

export interface Decoded {
  bitmap: ImageBitmap;
  /** For an image of one number per pixel: those numbers (NaN is no data), and the range that was coloured. */
  scalars?: { values: Float32Array; min: number; max: number };
}

export async function decodeImage({
  modality,
  schema,
  payload,
  colorMap,
  range,
}: DecodeRequest): Promise<Decoded> {
  if (modality === 'image/jpeg') {
    checkJpegSize(payload);
    const bitmap = await createImageBitmap(
      new Blob([payload as Uint8Array<ArrayBuffer>], { type: modality }),
    ).catch(() => {
      throw new Error('This frame is not a JPEG that can be decoded.');
    });
    return { bitmap };
  }
  const layout = readRawLayout(schema, payload.length);
  const toBitmap = (rgba: Uint8ClampedArray<ArrayBuffer>) =>
    createImageBitmap(new ImageData(rgba, layout.width, layout.height));
  if (layout.format === 'rgb8' || layout.format === 'bgr8')
    return { bitmap: await toBitmap(readColors(payload, layout)) };

  const values = readScalars(payload, layout);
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
