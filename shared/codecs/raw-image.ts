// `image/raw`: rows from the top left, no header, little-endian. AWP names the formats and leaves the rest open.
import { unlessFlaggedDelta, type Codec } from './codec.ts';
import { checkImageSize, RAW_FORMATS, type RawFormat, type RawLayout } from './kinds/picture.ts';
import { BYTE_ORDER, byteOrder, lengthFault } from './layout.ts';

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

export const rawImage: Codec<'picture'> = {
  kind: 'picture',
  matches: ({ encoding }) => encoding === 'image/raw',
  isKeyframe: unlessFlaggedDelta,
  decoder:
    ({ schema }) =>
    (bytes) => ({ ...readRawLayout(schema, bytes.length), bytes }),
  role: ({ schema: { format } }) =>
    format === 'depth32f' ? 'depth' : format === 'mono16' ? 'intensity' : 'color',
  check: ({ schema }, { length }) => lengthFault((bytes) => readRawLayout(schema, bytes), length, Infinity),
  describe({ schema }, { length }) {
    const { isLittleEndian, ...layout } = readRawLayout(schema, length);
    return { ...layout, byte_order: byteOrder(isLittleEndian) };
  },
  layoutKeys: [
    { key: 'format', label: 'Format', options: Object.keys(RAW_FORMATS) },
    { key: 'width', label: 'Width', unit: 'px' },
    { key: 'height', label: 'Height', unit: 'px' },
    { key: 'stride', label: 'Stride', unit: 'bytes' },
    BYTE_ORDER,
  ],
};
