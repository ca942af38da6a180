// Lengths are metres and angles radians throughout the demo. z is up.
import type { Quaternion } from '#shared/awp/schemas/common.ts';

export interface Point {
  x: number;
  y: number;
}

export interface Stance extends Point {
  yaw: number;
}

export type Span = readonly [from: number, to: number];

/** An upright box, turned about its centre. */
export interface Box extends Stance {
  length: number;
  width: number;
  bottom: number;
  top: number;
}

export const ORIGIN: Stance = { x: 0, y: 0, yaw: 0 };

/** Boxes that only touch, as a crate does its shelf, do not collide. */
const TOUCH_M = 0.001;

export const clamp = (value: number, limit: number) => Math.min(limit, Math.max(-limit, value));
export const wrapAngle = (angle: number) => Math.atan2(Math.sin(angle), Math.cos(angle));
export const distance = (a: Point, b: Point) => Math.sqrt((b.x - a.x) ** 2 + (b.y - a.y) ** 2);
export const bearing = (from: Point, to: Point) => Math.atan2(to.y - from.y, to.x - from.x);
export const around = (centre: number, size: number): Span => [centre - size / 2, centre + size / 2];

export const yawToQuaternion = (yaw: number): Quaternion => [0, 0, Math.sin(yaw / 2), Math.cos(yaw / 2)];
export const yawOf = ([x, y, z, w]: Quaternion) =>
  Math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z);

export function offset({ x, y, yaw }: Stance, forward: number, left = 0): Stance {
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  return { x: x + forward * cos - left * sin, y: y + forward * sin + left * cos, yaw };
}

/** How far ahead of a stance a point lies. */
export const distanceAhead = (from: Stance, to: Point) =>
  (to.x - from.x) * Math.cos(from.yaw) + (to.y - from.y) * Math.sin(from.yaw);

/** The box that spans these ranges in a stance's own frame. */
export function boxAt(stance: Stance, [back, front]: Span, [right, left]: Span, [bottom, top]: Span): Box {
  const { x, y, yaw } = offset(stance, (back + front) / 2, (right + left) / 2);
  return { x, y, yaw, length: front - back, width: left - right, bottom, top };
}

const halfExtentAlong = (box: Box, direction: number) =>
  (box.length * Math.abs(Math.cos(box.yaw - direction)) +
    box.width * Math.abs(Math.sin(box.yaw - direction))) /
  2;

/** By separating axes: two rectangles are apart only if one of their edge directions shows a gap. */
export function overlaps(a: Box, b: Box): boolean {
  if (a.bottom > b.top - TOUCH_M || b.bottom > a.top - TOUCH_M) return false;
  if (distance(a, b) > (a.length + a.width + b.length + b.width) / 2) return false;
  return [a.yaw, a.yaw + Math.PI / 2, b.yaw, b.yaw + Math.PI / 2].every((yaw) => {
    const apart = Math.abs(distanceAhead({ x: a.x, y: a.y, yaw }, b));
    return apart < halfExtentAlong(a, yaw) + halfExtentAlong(b, yaw) - TOUCH_M;
  });
}

/** From a point on the floor to a box's footprint; zero inside it. */
export function distanceToBox(point: Point, box: Box): number {
  const [cos, sin, dx, dy] = [Math.cos(box.yaw), Math.sin(box.yaw), point.x - box.x, point.y - box.y];
  const along = Math.max(0, Math.abs(dx * cos + dy * sin) - box.length / 2);
  const across = Math.max(0, Math.abs(dy * cos - dx * sin) - box.width / 2);
  return Math.sqrt(along * along + across * across);
}
