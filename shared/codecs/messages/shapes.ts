// What ROS's markers and Foxglove's scene updates have in common.
import type { Transform, Vec3 } from '../../awp/schemas/common.ts';
import { valueAt } from '../../base/json.ts';
import type { Rgb, Shape } from '../kinds/figures.ts';
import { listIn, numberIn, numbersIn, poseIn, vectorOf } from './fields.ts';

/** A fainter solid is drawn as an outline. */
const LEAST_SOLID_ALPHA = 0.75;

const rgbOf = (color: unknown): Rgb => [numberIn(color, 'r'), numberIn(color, 'g'), numberIn(color, 'b')];

export const colorIn = (holder: unknown) => rgbOf(valueAt(holder, ['color']));

export const solid = (
  form: 'box' | 'ball' | 'cylinder',
  holder: unknown,
  size_m: Vec3,
  pose: Transform = poseIn(holder),
): Shape => ({
  form,
  pose,
  size_m,
  color: colorIn(holder),
  isSeeThrough: numberIn(valueAt(holder, ['color']), 'a') < LEAST_SOLID_ALPHA,
});

/** Each turns a list of points into pairs of them. */
export type Joining = <Point>(points: Point[]) => Point[];

export const stripToLines: Joining = (points) => points.flatMap((point) => [point, point]).slice(1, -1);

export const loopToLines: Joining = (points) => stripToLines([...points, ...points.slice(0, 1)]);

export const pairsToLines: Joining = (points) => points.slice(0, points.length - (points.length % 2));

export const trianglesToLines: Joining = (points) =>
  points.flatMap((_, at) => (at % 3 === 2 ? loopToLines(points.slice(at - 2, at + 1)) : []));

/** The holder's `points`, in the order of its `indices` if it has any, with their `colors` if each has one. */
export function lines(holder: unknown, join: Joining): Shape {
  const [points, colors] = [listIn(holder, 'points'), listIn(holder, 'colors')];
  const indices = Array.from(numbersIn(holder, 'indices'));
  const order = join(indices.length > 0 ? indices : [...points.keys()]);
  return {
    form: 'lines',
    pose: poseIn(holder),
    color: colorIn(holder),
    points: order.map((index) => vectorOf(points[index])),
    colors: colors.length === points.length ? order.map((index) => rgbOf(colors[index])) : undefined,
  };
}
