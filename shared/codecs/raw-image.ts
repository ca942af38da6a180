// `image/raw`: rows from the top left, no header, little-endian. AWP names the formats and leaves the rest open.
import { unlessFlaggedDelta, type Codec } from './codec.ts';
import { checkRawLayout, isCount, roleOfFormat, rowBytesOf, type RawLayout } from './kinds/picture.ts';
import { BYTE_ORDER, byteOrder, lengthFault } from './layout.ts';

const FORMATS = ['rgb8', 'bgr8', 'mono16', 'depth32f'] as const;

const formatOf = (schema: Record<string, unknown>) => FORMATS.find((format) => format === schema.format);

/** Reads a channel's `schema`, and checks a payload's length against it. Throws a sentence that says what is wrong. */
export function readRawLayout(schema: Record<string, unknown>, payloadBytes: number): RawLayout {
  const { width, height, byte_order } = schema;
  const format = formatOf(schema);
  if (!format) throw new Error(`The channel’s format is not one of ${FORMATS.join(', ')}.`);
  if (!isCount(width) || !isCount(height))
    throw new Error('The channel does not declare its width and height.');
  const { stride = rowBytesOf(format, width) } = schema;
  const layout = {
    format,
    width,
    height,
    stride: isCount(stride) ? stride : 0,
    isLittleEndian: byte_order !== 'big',
  };
  checkRawLayout(layout, payloadBytes);
  return layout;
}

export const rawImage: Codec<'picture'> = {
  kind: 'picture',
  matches: ({ encoding }) => encoding === 'image/raw',
  isKeyframe: unlessFlaggedDelta,
  decoder:
    ({ schema }) =>
    (bytes) => ({ ...readRawLayout(schema, bytes.length), bytes }),
  role: ({ schema }) => roleOfFormat(formatOf(schema) ?? 'rgb8'),
  check: ({ schema }, { length }) => lengthFault((bytes) => readRawLayout(schema, bytes), length, Infinity),
  describe({ schema }, { length }) {
    const { isLittleEndian, ...layout } = readRawLayout(schema, length);
    return { ...layout, byte_order: byteOrder(isLittleEndian) };
  },
  layoutKeys: [
    { key: 'format', label: 'Format', options: FORMATS },
    { key: 'width', label: 'Width', unit: 'px' },
    { key: 'height', label: 'Height', unit: 'px' },
    { key: 'stride', label: 'Stride', unit: 'bytes' },
    BYTE_ORDER,
  ],
};
