// `image/raw`: rows from the top left, no header, little-endian. AWP names the formats and leaves the rest open.
import { checkImageSize } from './jpeg.ts';

export const RAW_FORMATS = { rgb8: 3, bgr8: 3, mono16: 2, depth32f: 4 } as const;
type RawFormat = keyof typeof RAW_FORMATS;

export interface RawLayout {
  format: RawFormat;
  width: number;
  height: number;
  /** Bytes from one row to the next. */
  stride: number;
  isLittleEndian: boolean;
}

const isCount = (value: unknown): value is number => Number.isInteger(value) && Number(value) > 0;
const isRawFormat = (value: unknown): value is RawFormat =>
  typeof value === 'string' && Object.hasOwn(RAW_FORMATS, value);

/** Reads a channel's `schema`, and checks a payload's length against it. Throws a sentence that says what is wrong. */
export function readRawLayout(schema: Record<string, unknown>, payloadBytes: number): RawLayout {
  const { format, width, height, byte_order } = schema;
  if (!isRawFormat(format))
    throw new Error(`The channel’s format is not one of ${Object.keys(RAW_FORMATS).join(', ')}.`);
  if (!isCount(width) || !isCount(height))
    throw new Error('The channel does not declare its width and height.');
  checkImageSize(width, height);

  const rowBytes = width * RAW_FORMATS[format];
  const { stride = rowBytes } = schema;
  if (!isCount(stride) || stride < rowBytes)
    throw new Error(`The stride must be at least the ${rowBytes} bytes of one row.`);
  if (payloadBytes < stride * height) {
    throw new Error(
      `The frame has ${payloadBytes} bytes, and ${height} rows of stride ${stride} need ${stride * height}.`,
    );
  }
  return { format, width, height, stride, isLittleEndian: byte_order !== 'big' };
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
