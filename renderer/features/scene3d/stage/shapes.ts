// Figures made of a sketch's lines and solids.
import { Matrix4, Vector3, type Color } from 'three';
import type { Pen, Sketch } from './sketch.ts';

const RING_SEGMENTS = 40;
const MAX_DASHES = 64;

const corner = (bits: number) => new Vector3(bits & 1, (bits >> 1) & 1, (bits >> 2) & 1).subScalar(0.5);
const BOX_EDGES = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) =>
  [1, 2, 4].filter((axis) => !(bits & axis)).map((axis) => [corner(bits), corner(bits | axis)] as const),
);

export const originOf = (matrix: Matrix4) => new Vector3().setFromMatrixPosition(matrix);

export const boxEdges = (stageFromUnit: Matrix4) =>
  BOX_EDGES.map(
    ([from, to]) =>
      [from.clone().applyMatrix4(stageFromUnit), to.clone().applyMatrix4(stageFromUnit)] as const,
  );

export function outline(sketch: Sketch, pen: Pen, stageFromUnit: Matrix4, color: Color): void {
  for (const [from, to] of boxEdges(stageFromUnit)) sketch.line(pen, from, to, color);
}

export function polyline(sketch: Sketch, pen: Pen, points: Vector3[], color: Color): void {
  points.forEach((point, index) => {
    const next = points[index + 1];
    if (next) sketch.line(pen, point, next, color);
  });
}

export function dashed(sketch: Sketch, pen: Pen, from: Vector3, to: Vector3, color: Color): void {
  const dashes = Math.min(MAX_DASHES, Math.ceil(from.distanceTo(to) / (0.6 * sketch.markerM)));
  const along = (step: number) => from.clone().lerp(to, step / (2 * dashes - 1));
  for (let dash = 0; dash < dashes; dash++) sketch.line(pen, along(2 * dash), along(2 * dash + 1), color);
}

/** A level circle. */
export function ring(sketch: Sketch, pen: Pen, centre: Vector3, radius: number, color: Color): void {
  const points = Array.from({ length: RING_SEGMENTS + 1 }, (_, index) => {
    const angle = (2 * Math.PI * index) / RING_SEGMENTS;
    return new Vector3(Math.cos(angle), Math.sin(angle), 0).multiplyScalar(radius).add(centre);
  });
  polyline(sketch, pen, points, color);
}

export function ball(sketch: Sketch, centre: Vector3, diameter: number, color: Color): void {
  sketch.solid('ball', new Matrix4().makeScale(diameter, diameter, diameter).setPosition(centre), color);
}

/** A line down to the ground, without which the eye cannot tell height from distance. */
export function plumbLine(sketch: Sketch, from: Vector3, color: Color): void {
  if (Math.abs(from.z) < sketch.markerM / 2) return;
  const foot = from.clone().setZ(0);
  dashed(sketch, 'thin', from, foot, color);
  ring(sketch, 'thin', foot, sketch.markerM / 3, color);
}

/** A ring around a position, with an arrow along x if it has a heading. */
export function poseMarker(sketch: Sketch, stageFromPose: Matrix4, hasHeading: boolean, color: Color): void {
  const size = sketch.markerM;
  const centre = originOf(stageFromPose);
  const at = (x: number, y: number) => new Vector3(x * size, y * size, 0).applyMatrix4(stageFromPose);
  ring(sketch, 'over', centre, 0.7 * size, color);
  ring(sketch, 'over', centre, 0.05 * size, color);
  plumbLine(sketch, centre, color);
  if (!hasHeading) return;
  sketch.line('over', centre, at(2, 0), color);
  polyline(sketch, 'over', [at(1.55, 0.32), at(2, 0), at(1.55, -0.32)], color);
}
