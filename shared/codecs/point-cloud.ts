// `pointcloud/xyz32`: float32 triples with no header, little-endian unless the layout says otherwise.
import { unlessFlaggedDelta, type Codec } from './codec.ts';
import type { PointCloud } from './kinds/cloud.ts';
import { BYTE_ORDER, byteOrder, lengthFault } from './layout.ts';

const POINT_BYTES = 12;

/** Throws a sentence if the payload is not whole points. */
function countPoints(length: number): number {
  if (length % POINT_BYTES === 0) return length / POINT_BYTES;
  throw new Error(`The frame has ${length} bytes, and a point takes ${POINT_BYTES}.`);
}

export function readPointCloud(payload: Uint8Array, schema: Record<string, unknown>): PointCloud {
  const count = countPoints(payload.length);
  const isLittleEndian = schema.byte_order !== 'big';
  if (isLittleEndian && payload.byteOffset % 4 === 0) {
    // A sound cloud, which is the usual one, is used where it lies.
    const points = new Float32Array(payload.buffer, payload.byteOffset, 3 * count);
    let sum = 0;
    for (let at = 0; at < points.length; at += 3)
      sum += (points[at] ?? 0) + (points[at + 1] ?? 0) + (points[at + 2] ?? 0);
    if (Number.isFinite(sum)) return { points, invalid: 0 };
  }
  const view = new DataView(payload.buffer, payload.byteOffset, payload.length);
  const points = new Float32Array(3 * count);
  let length = 0;
  for (let at = 0; at < payload.length; at += POINT_BYTES) {
    const x = view.getFloat32(at, isLittleEndian);
    const y = view.getFloat32(at + 4, isLittleEndian);
    const z = view.getFloat32(at + 8, isLittleEndian);
    if (!Number.isFinite(x + y + z)) continue;
    points[length++] = x;
    points[length++] = y;
    points[length++] = z;
  }
  return { points: points.subarray(0, length), invalid: (points.length - length) / 3 };
}

export const pointCloud: Codec<'cloud'> = {
  kind: 'cloud',
  matches: ({ encoding }) => encoding === 'pointcloud/xyz32',
  isKeyframe: unlessFlaggedDelta,
  decoder:
    ({ schema }) =>
    (payload) =>
      readPointCloud(payload, schema),
  check: (_, { length }) => lengthFault(countPoints, length, 0),
  describe: ({ schema }, { length }) => ({
    points: countPoints(length),
    byte_order: byteOrder(schema.byte_order !== 'big'),
  }),
  layoutKeys: [BYTE_ORDER],
};
