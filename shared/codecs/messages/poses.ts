// A pose, a list of them or a path is one figure, which each message replaces.
import type { Transform } from '../../awp/schemas/common.ts';
import { valueAt } from '../../base/json.ts';
import type { FigureUpdate, Shape } from '../kinds/figures.ts';
import { frameOf, listIn, poseOf, UPRIGHT } from './fields.ts';
import { stripToLines } from './shapes.ts';

/** A stamp and a covariance each wrap a pose in one more `pose`. */
function innerPose(holder: unknown): Transform {
  const inner = valueAt(holder, ['pose']);
  return inner === undefined ? poseOf(holder) : innerPose(inner);
}

const only = (message: unknown, shapes: Shape[]): FigureUpdate => ({
  clears: true,
  figures: [{ id: '', frame: frameOf(message), shapes }],
  skipped: 0,
});

const arrowAt = (holder: unknown): Shape => ({ form: 'arrow', pose: innerPose(holder) });

export const readPose = (message: unknown) => only(message, [arrowAt(message)]);

export const readPoses = (message: unknown) => only(message, listIn(message, 'poses').map(arrowAt));

export function readPath(message: unknown): FigureUpdate {
  const points = listIn(message, 'poses').map((holder) => innerPose(holder).p_m);
  return only(message, [{ form: 'lines', pose: UPRIGHT, points: stripToLines(points) }]);
}
