// Pictures as codecs give them, and their pixels.
import { inFigures, LimitError, LIMITS, MIB } from '../../base/limits.ts';

export const RAW_FORMATS = { rgb8: 3, bgr8: 3, mono16: 2, depth32f: 4 } as const;
export type RawFormat = keyof typeof RAW_FORMATS;

export interface RawLayout {
  format: RawFormat;
  width: number;
  height: number;
  /** Bytes from one row to the next. */
  stride: number;
  isLittleEndian: boolean;
}

/** A compressed picture stays so, since the window and Node each have a decoder of their own. */
export type Picture = { bytes: Uint8Array } & ({ format: 'jpeg' } | RawLayout);

export function checkImageSize(width: number, height: number): void {
  if (Math.max(width, height) <= LIMITS.imageSide && width * height <= LIMITS.imagePixels) return;
  throw new LimitError(
    `${width}×${height} is past the limit of ${inFigures(LIMITS.imageSide)} pixels a side and ${LIMITS.imagePixels / MIB} megapixels.`,
  );
}

/** The values of a `mono16` or `depth32f` image, row by row. A depth of 0, NaN or infinity is no data, and reads as NaN. */
export function readScalars(
  payload: Uint8Array,
  { format, width, height, stride, isLittleEndian }: RawLayout,
): Float32Array<ArrayBuffer> {
  const view = new DataView(payload.buffer, payload.byteOffset, payload.length);
  const values = new Float32Array(width * height);
  for (let row = 0, index = 0; row < height; row++) {
    for (let column = 0; column < width; column++, index++) {
      if (format === 'mono16') {
        values[index] = view.getUint16(row * stride + column * 2, isLittleEndian);
      } else {
        const depth = view.getFloat32(row * stride + column * 4, isLittleEndian);
        values[index] = depth > 0 && depth < Infinity ? depth : NaN;
      }
    }
  }
  return values;
}

/** An `rgb8` or `bgr8` image as opaque RGBA. */
export function readColors(
  payload: Uint8Array,
  { format, width, height, stride }: RawLayout,
): Uint8ClampedArray<ArrayBuffer> {
  const [red, blue] = format === 'bgr8' ? [2, 0] : [0, 2];
  const rgba = new Uint8ClampedArray(width * height * 4).fill(255);
  for (let row = 0, to = 0; row < height; row++) {
    for (let column = 0, from = row * stride; column < width; column++, from += 3, to += 4) {
      rgba[to] = payload[from + red] ?? 0;
      rgba[to + 1] = payload[from + 1] ?? 0;
      rgba[to + 2] = payload[from + blue] ?? 0;
    }
  }
  return rgba;
}
