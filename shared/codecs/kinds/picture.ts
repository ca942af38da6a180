// Pictures as codecs give them, and their pixels.
import { inFigures, LimitError, LIMITS, MIB } from '../../base/limits.ts';

/** Bytes for each pixel. `depth16` is in millimetres, and `depth32f` in metres. */
export const RAW_FORMATS = {
  rgb8: 3,
  bgr8: 3,
  rgba8: 4,
  bgra8: 4,
  mono8: 1,
  uyvy: 2,
  yuyv: 2,
  bayer_rggb8: 1,
  bayer_bggr8: 1,
  bayer_gbrg8: 1,
  bayer_grbg8: 1,
  mono16: 2,
  depth16: 2,
  depth32f: 4,
} as const;
export type RawFormat = keyof typeof RAW_FORMATS;

export interface RawLayout {
  format: RawFormat;
  width: number;
  height: number;
  /** Bytes from one row to the next. */
  stride: number;
  isLittleEndian: boolean;
}

/** It stays compressed, since the window and Node each have a decoder of their own. */
export interface CompressedPicture {
  format: 'jpeg' | 'png';
  bytes: Uint8Array;
}

export type Picture = CompressedPicture | (RawLayout & { bytes: Uint8Array });

export const isCompressed = (picture: Picture): picture is CompressedPicture =>
  picture.format === 'jpeg' || picture.format === 'png';

/** `color` is read with `readColors` and shown as it is, grey included. The others are read with `readScalars`. */
export const roleOfFormat = (format: RawFormat) =>
  format === 'depth32f' || format === 'depth16' ? 'depth' : format === 'mono16' ? 'intensity' : 'color';

export function checkImageSize(width: number, height: number): void {
  if (Math.max(width, height) <= LIMITS.imageSide && width * height <= LIMITS.imagePixels) return;
  throw new LimitError(
    `${width}×${height} is past the limit of ${inFigures(LIMITS.imageSide)} pixels a side and ${LIMITS.imagePixels / MIB} megapixels.`,
  );
}

export const isCount = (value: unknown): value is number => Number.isInteger(value) && Number(value) > 0;

/** Two neighbours in `uyvy` and `yuyv` share their colour, so a row holds whole pairs. */
export const rowBytesOf = (format: RawFormat, width: number) =>
  RAW_FORMATS[format] * (format === 'uyvy' || format === 'yuyv' ? width + (width % 2) : width);

/** Throws a sentence that says why a payload of this length cannot have this layout. */
export function checkRawLayout({ format, width, height, stride }: RawLayout, payloadBytes: number): void {
  if (!isCount(width) || !isCount(height)) throw new Error(`A picture cannot be ${width}×${height}.`);
  checkImageSize(width, height);
  const rowBytes = rowBytesOf(format, width);
  if (!isCount(stride) || stride < rowBytes)
    throw new Error(`The stride must be at least the ${rowBytes} bytes of one row.`);
  if (payloadBytes < stride * height) {
    throw new Error(
      `The frame has ${payloadBytes} bytes, and ${height} rows of stride ${stride} need ${stride * height}.`,
    );
  }
}

/** The values of a depth or intensity image, row by row. A depth is in metres; 0, NaN or infinity is no data, and reads as NaN. */
export function readScalars(
  payload: Uint8Array,
  { format, width, height, stride, isLittleEndian }: RawLayout,
): Float32Array<ArrayBuffer> {
  const view = new DataView(payload.buffer, payload.byteOffset, payload.length);
  const values = new Float32Array(width * height);
  for (let row = 0, index = 0; row < height; row++) {
    for (let column = 0; column < width; column++, index++) {
      if (format === 'depth32f') {
        const depth = view.getFloat32(row * stride + column * 4, isLittleEndian);
        values[index] = depth > 0 && depth < Infinity ? depth : NaN;
      } else {
        const value = view.getUint16(row * stride + column * 2, isLittleEndian);
        values[index] = format === 'depth16' ? value / 1000 || NaN : value;
      }
    }
  }
  return values;
}

type ColorReader = (payload: Uint8Array, layout: RawLayout, rgba: Uint8ClampedArray) => void;

const interleaved =
  (red: number, green: number, blue: number): ColorReader =>
  (payload, { format, width, height, stride }, rgba) => {
    const step = RAW_FORMATS[format];
    for (let row = 0, to = 0; row < height; row++) {
      for (let column = 0, from = row * stride; column < width; column++, from += step, to += 4) {
        rgba[to] = payload[from + red] ?? 0;
        rgba[to + 1] = payload[from + green] ?? 0;
        rgba[to + 2] = payload[from + blue] ?? 0;
      }
    }
  };

/** BT.601 in its limited range, as cameras send it and OpenCV reads it. */
const yuv422 =
  (lumaAt: number): ColorReader =>
  (payload, { width, height, stride }, rgba) => {
    for (let row = 0, to = 0; row < height; row++) {
      for (let column = 0; column < width; column++, to += 4) {
        const chromaAt = row * stride + 4 * (column >> 1) + 1 - lumaAt;
        const y = 1.164 * ((payload[row * stride + 2 * column + lumaAt] ?? 0) - 16);
        const u = (payload[chromaAt] ?? 0) - 128;
        const v = (payload[chromaAt + 2] ?? 0) - 128;
        rgba[to] = y + 1.596 * v;
        rgba[to + 1] = y - 0.392 * u - 0.813 * v;
        rgba[to + 2] = y + 2.017 * u;
      }
    }
  };

/** Each pixel takes its colour from the square of four that begins at it. The arguments place red in the pattern. */
const bayer =
  (redColumn: number, redRow: number): ColorReader =>
  (payload, { width, height, stride }, rgba) => {
    for (let row = 0, to = 0; row < height; row++) {
      const top = Math.max(0, Math.min(row, height - 2));
      const down = (top ^ redRow) & 1;
      const redLine = (top + down) * stride;
      const blueLine = (top + 1 - down) * stride;
      for (let column = 0; column < width; column++, to += 4) {
        const left = Math.max(0, Math.min(column, width - 2));
        const across = (left ^ redColumn) & 1;
        const red = left + across;
        const blue = left + 1 - across;
        rgba[to] = payload[redLine + red] ?? 0;
        rgba[to + 1] = ((payload[redLine + blue] ?? 0) + (payload[blueLine + red] ?? 0)) / 2;
        rgba[to + 2] = payload[blueLine + blue] ?? 0;
      }
    }
  };

const COLOR_READERS: Partial<Record<RawFormat, ColorReader>> = {
  rgb8: interleaved(0, 1, 2),
  bgr8: interleaved(2, 1, 0),
  rgba8: interleaved(0, 1, 2),
  bgra8: interleaved(2, 1, 0),
  mono8: interleaved(0, 0, 0),
  uyvy: yuv422(1),
  yuyv: yuv422(0),
  bayer_rggb8: bayer(0, 0),
  bayer_bggr8: bayer(1, 1),
  bayer_gbrg8: bayer(0, 1),
  bayer_grbg8: bayer(1, 0),
};

/** A colour image as RGBA. It is opaque, since cameras leave a fourth byte unset. */
export function readColors(payload: Uint8Array, layout: RawLayout): Uint8ClampedArray<ArrayBuffer> {
  const rgba = new Uint8ClampedArray(layout.width * layout.height * 4).fill(255);
  COLOR_READERS[layout.format]?.(payload, layout, rgba);
  return rgba;
}
