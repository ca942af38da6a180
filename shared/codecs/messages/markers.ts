// `visualization_msgs/Marker`, and arrays of them.
import { Quaternion } from 'three/src/math/Quaternion.js';
import { Vector3 } from 'three/src/math/Vector3.js';
import type { Transform, Vec3 } from '../../awp/schemas/common.ts';
import { toMatrix } from '../../awp/transform-matrix.ts';
import { valueAt } from '../../base/json.ts';
import type { Figure, FigureUpdate, Shape } from '../kinds/figures.ts';
import { frameOf, listIn, nanosecondsOf, numberIn, poseIn, textIn, vectorOf } from './fields.ts';
import { colorIn, lines, pairsToLines, solid, stripToLines, trianglesToLines } from './shapes.ts';

const [DELETE, DELETE_ALL] = [2, 3];

const scaleOf = (marker: unknown) => vectorOf(valueAt(marker, ['scale']));

const within = (pose: Transform, point: unknown) =>
  new Vector3(...vectorOf(point)).applyMatrix4(toMatrix(pose));

/** From its first point to its second, or else along its pose. */
function arrow(marker: unknown): Shape {
  const [pose, color] = [poseIn(marker), colorIn(marker)];
  const [tail, head] = listIn(marker, 'points').map((point) => within(pose, point));
  if (!tail || !head) return { form: 'arrow', pose, color, length_m: scaleOf(marker)[0] };
  const length_m = tail.distanceTo(head);
  const q = new Quaternion().setFromUnitVectors(new Vector3(1, 0, 0), head.sub(tail).normalize());
  return { form: 'arrow', pose: { p_m: tail.toArray(), q: q.toArray() }, color, length_m };
}

function atEachPoint(form: 'box' | 'ball', marker: unknown, size_m: Vec3): Shape[] {
  const [pose, colors] = [poseIn(marker), listIn(marker, 'colors')];
  return listIn(marker, 'points').map((point, at) => {
    const color = colors[at] ?? valueAt(marker, ['color']);
    return solid(form, { color }, size_m, { p_m: within(pose, point).toArray(), q: pose.q });
  });
}

function triangles(marker: unknown): Shape {
  const [shape, [x, y, z]] = [lines(marker, trianglesToLines), scaleOf(marker)];
  return shape.form === 'lines'
    ? { ...shape, points: shape.points.map((point) => [point[0] * x, point[1] * y, point[2] * z]) }
    : shape;
}

/** By the marker's `type`. A mesh resource, which is 10, would have to be fetched. */
const SHAPES: Record<number, (marker: unknown) => Shape | Shape[]> = {
  0: arrow,
  1: (marker) => solid('box', marker, scaleOf(marker)),
  2: (marker) => solid('ball', marker, scaleOf(marker)),
  3: (marker) => solid('cylinder', marker, scaleOf(marker)),
  4: (marker) => lines(marker, stripToLines),
  5: (marker) => lines(marker, pairsToLines),
  6: (marker) => atEachPoint('box', marker, scaleOf(marker)),
  7: (marker) => atEachPoint('ball', marker, scaleOf(marker)),
  8: (marker) => atEachPoint('box', marker, [scaleOf(marker)[0], scaleOf(marker)[1], scaleOf(marker)[0]]),
  9: (marker) => ({
    form: 'text',
    pose: poseIn(marker),
    color: colorIn(marker),
    text: textIn(marker, 'text'),
  }),
  11: triangles,
};

function readAll(markers: unknown[]): FigureUpdate {
  const clearedAt = markers.findLastIndex((marker) => numberIn(marker, 'action') === DELETE_ALL);
  let skipped = 0;
  const figures = markers.slice(clearedAt + 1).map((marker): Figure => {
    const shapes = numberIn(marker, 'action') === DELETE ? [] : SHAPES[numberIn(marker, 'type')]?.(marker);
    if (!shapes) skipped += 1;
    return {
      id: `${textIn(marker, 'ns')}/${numberIn(marker, 'id')}`,
      frame: frameOf(marker),
      shapes: [shapes ?? []].flat(),
      lifetimeNs: nanosecondsOf(valueAt(marker, ['lifetime'])),
    };
  });
  return { clears: clearedAt >= 0, figures, skipped };
}

export const readMarker = (message: unknown) => readAll([message]);

export const readMarkers = (message: unknown) => readAll(listIn(message, 'markers'));
