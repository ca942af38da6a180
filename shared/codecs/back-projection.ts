// A depth image is also a cloud.
import { unlessFlaggedDelta, type Codec } from './codec.ts';
import type { PointCloud } from './kinds/cloud.ts';
import { pointInView, readLens, type Lens } from './kinds/lens.ts';
import { readScalars, type RawLayout } from './kinds/picture.ts';
import { readRawLayout } from './raw-image.ts';

/** A larger image is thinned evenly to about this many pixels. */
const MAX_POINTS = 320_000;

/** A depth image as points in its camera's frame. A pixel with no data is no fault, and gives no point. */
export function backProject(layout: RawLayout & { bytes: Uint8Array }, lens: Lens): PointCloud {
  const { width, height } = layout;
  const depths = readScalars(layout.bytes, layout);
  const step = Math.ceil(Math.sqrt((width * height) / MAX_POINTS));
  const points = new Float32Array(3 * Math.ceil(width / step) * Math.ceil(height / step));
  let length = 0;
  for (let row = 0; row < height; row += step) {
    for (let column = 0; column < width; column += step) {
      const depth = depths[row * width + column] ?? NaN;
      if (Number.isNaN(depth)) continue;
      const point = pointInView(lens, (2 * column + 1) / width - 1, (2 * row + 1) / height - 1, depth);
      points[length++] = point[0];
      points[length++] = point[1];
      points[length++] = point[2];
    }
  }
  return { points: points.subarray(0, length), invalid: 0 };
}

export const backProjection: Codec<'cloud'> = {
  kind: 'cloud',
  matches: ({ encoding, schema }) => encoding === 'image/raw' && schema.format === 'depth32f',
  isKeyframe: unlessFlaggedDelta,
  decoder:
    ({ schema }) =>
    (bytes) =>
      backProject({ ...readRawLayout(schema, bytes.length), bytes }, readLens(schema)),
};
