import { Box3, Vector3, type Matrix4 } from 'three';
import { roundStep } from '../../../../ui/camera/framing.ts';
import type { Range } from '../../stage/stage.ts';

const SAMPLES = 1000;
/** The share of points at each end that may be strays, and so has no say in the fit or the colours. */
const STRAYS = 0.005;

function spread(values: number[]): Range {
  const sorted = Float64Array.from(values).sort();
  const skipped = Math.floor(sorted.length * STRAYS);
  return [sorted[skipped] ?? 0, sorted[sorted.length - 1 - skipped] ?? 0];
}

/** Where a cloud lies, judged from an even sample of its points. */
export function measureCloud(points: Float32Array, stageFromSensor: Matrix4) {
  const count = points.length / 3;
  const sampled = Math.min(count, SAMPLES);
  const sample = Array.from({ length: sampled }, (_, index) =>
    new Vector3().fromArray(points, 3 * Math.floor((index * count) / sampled)),
  );
  const distance = spread(sample.map((point) => point.length()));
  for (const point of sample) point.applyMatrix4(stageFromSensor);
  const along = (axis: 'x' | 'y' | 'z') => spread(sample.map((point) => point[axis]));
  const [x, y, height] = [along('x'), along('y'), along('z')];
  const bounds = new Box3(new Vector3(x[0], y[0], height[0]), new Vector3(x[1], y[1], height[1]));
  return { bounds, height, distance };
}

export function intensityRange(intensities: Float32Array): Range {
  const step = Math.ceil(intensities.length / SAMPLES);
  const sample = Array.from(
    { length: Math.ceil(intensities.length / step) },
    (_, at) => intensities[at * step] ?? 0,
  );
  return spread(sample.filter(Number.isFinite));
}

/** A range with round ends. The one held stands while it still suits, so that colours do not flicker. */
export function steadyRange([least, most]: Range, held: Range | undefined): Range {
  const span = Math.max(most - least, 0.01);
  if (held) {
    const slack = (held[1] - held[0]) / 10;
    if (least > held[0] - slack && most < held[1] + slack && span > 3 * slack) return held;
  }
  const step = roundStep(span / 10);
  const from = Math.round(least / step) * step;
  return [from, Math.max(from + step, Math.round(most / step) * step)];
}
