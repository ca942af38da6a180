// Which way is up in a world. AWP fixes handedness only.
import { Matrix4 } from 'three/src/math/Matrix4.js';
import { Vector3 } from 'three/src/math/Vector3.js';
import type { Box3 } from 'three/src/math/Box3.js';

export const UP_AXES = ['z', '-z', 'y', '-y', 'x', '-x'] as const;
export type UpAxis = (typeof UP_AXES)[number];

/** Each is where x, y and z go. x stays ahead unless it is the one that is up or down. */
const TURNS: Record<UpAxis, [UpAxis, UpAxis, UpAxis]> = {
  z: ['x', 'y', 'z'],
  '-z': ['x', '-y', '-z'],
  y: ['x', 'z', '-y'],
  '-y': ['x', '-z', 'y'],
  x: ['z', 'x', 'y'],
  '-x': ['-z', 'x', '-y'],
};
/** Fewer things than this on one level may be chance. */
export const LEAST_RESTING = 3;

export const signed = (axis: UpAxis) => (axis.startsWith('-') ? `−${axis.slice(1)}` : `+${axis}`);

export const directionOf = (axis: UpAxis) =>
  new Vector3().setComponent('xyz'.indexOf(axis.slice(-1)), axis.startsWith('-') ? -1 : 1);

/** The turn that makes this axis z. */
export function uprightFrom(up: UpAxis): Matrix4 {
  const [x, y, z] = TURNS[up];
  return new Matrix4().makeBasis(directionOf(x), directionOf(y), directionOf(z));
}

/** What the suffixes of ROS's REP 103 say. */
export function upOfFrame(frame: string): UpAxis | undefined {
  if (/(^|_)(ned|frd)$/i.test(frame)) return '-z';
  return /_optical(_frame)?$/.test(frame) ? '-y' : undefined;
}

/** The most boxes whose undersides are on one level, to the centimetre, and whether that level is zero. */
function resting(boxes: Box3[], up: Vector3) {
  const levels = boxes.map(({ min, max }) => Math.round(100 * Math.min(min.dot(up), max.dot(up))) + 0);
  const counts = new Map<number, number>();
  for (const level of levels) counts.set(level, (counts.get(level) ?? 0) + 1);
  const count = Math.max(...counts.values());
  return { count, isAtZero: counts.get(0) === count };
}

/**
 * The way in which most things stand on one floor. Things of one size share their other faces too, so then the floor
 * must be at zero. Nothing is guessed where z would do, or where two ways would.
 */
export function upOfBoxes(boxes: Box3[]): UpAxis | undefined {
  if (boxes.length < LEAST_RESTING) return undefined;
  const fitting = UP_AXES.filter((axis) => {
    const { count, isAtZero } = resting(boxes, directionOf(axis));
    const isMost = count >= Math.max(LEAST_RESTING, boxes.length / 2);
    return isMost && (isAtZero || count > 1.5 * resting(boxes, directionOf(axis).negate()).count);
  });
  return fitting.includes('z') || fitting.length === 1 ? fitting[0] : undefined;
}
