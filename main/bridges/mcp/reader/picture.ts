import jpeg from 'jpeg-js';
import {
  isCompressed,
  readColors,
  readScalars,
  roleOfFormat,
  type Picture,
  type RawLayout,
} from '#shared/codecs/kinds/picture.ts';
import { decompress } from '../../../analysis/exports/pixels.ts';
import type { PictureFacts } from '../shapes.ts';

const QUALITY = 80;
/** Black is kept for pixels without data. */
const DARKEST_VALUE = 40;

interface Bitmap {
  width: number;
  height: number;
  /** RGBA. */
  data: Uint8Array | Uint8ClampedArray;
  scale?: PictureFacts['scale'];
}

export interface PictureLimits {
  side: number;
  bytes: number;
}

function decodeRaw(payload: Uint8Array, layout: RawLayout): Bitmap {
  const { format, width, height } = layout;
  if (roleOfFormat(format) === 'color') return { width, height, data: readColors(payload, layout) };
  const values = readScalars(payload, layout);
  let [darkest, brightest] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < darkest) darkest = value;
    if (value > brightest) brightest = value;
  }
  const gain = (255 - DARKEST_VALUE) / (brightest - darkest || 1);
  const data = new Uint8ClampedArray(values.length * 4);
  values.forEach((value, index) => {
    data[index * 4] = data[index * 4 + 1] = data[index * 4 + 2] = DARKEST_VALUE + (value - darkest) * gain;
  });
  const unit = roleOfFormat(format) === 'depth' ? 'm' : undefined;
  return { width, height, data, scale: darkest <= brightest ? { darkest, brightest, unit } : undefined };
}

/** Each new pixel is the mean of those that it covers, so that thin things fade and do not vanish. */
function shrink(from: Bitmap, side: number): Bitmap {
  const factor = side / Math.max(from.width, from.height);
  if (factor >= 1) return from;
  const width = Math.max(1, Math.round(from.width * factor));
  const height = Math.max(1, Math.round(from.height * factor));
  const sums = new Float64Array(width * height * 4);
  for (let y = 0, at = 0; y < from.height; y++) {
    const row = Math.floor((y * height) / from.height) * width;
    for (let x = 0; x < from.width; x++, at += 4) {
      const to = 4 * (row + Math.floor((x * width) / from.width));
      for (let part = 0; part < 3; part++)
        sums[to + part] = (sums[to + part] ?? 0) + (from.data[at + part] ?? 0);
      sums[to + 3] = (sums[to + 3] ?? 0) + 1;
    }
  }
  const data = new Uint8ClampedArray(sums.length).map((_, at) => (sums[at] ?? 0) / (sums[at | 3] ?? 1));
  return { width, height, data };
}

/** Any image frame as a JPEG within the limits. A world's own JPEG is encoded anew too, so a host gets no broken one. */
export function pictureOf(picture: Picture, limits: PictureLimits): { facts: PictureFacts; base64: string } {
  const source: Bitmap = isCompressed(picture) ? decompress(picture) : decodeRaw(picture.bytes, picture);
  for (let side = limits.side; ;) {
    const { width, height, data } = shrink(source, side);
    const bytes = jpeg.encode({ width, height, data }, QUALITY).data;
    if (bytes.length <= limits.bytes) {
      const original = { source_width: source.width, source_height: source.height };
      return { facts: { width, height, ...original, scale: source.scale }, base64: bytes.toString('base64') };
    }
    side = Math.floor(0.9 * Math.max(width, height) * Math.sqrt(limits.bytes / bytes.length));
  }
}
