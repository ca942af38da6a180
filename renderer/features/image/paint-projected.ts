// Paints what has a place in space onto the picture of a camera.
import { Vector3, type Matrix4 } from 'three';
import { originMatrix, type PointCloud } from '#shared/codecs/kinds/cloud.ts';
import { placeInView, type Lens } from '#shared/codecs/kinds/lens.ts';
import type { Position } from '#shared/codecs/positions.ts';
import type { PlacedFrames } from '#shared/model/placed-frames.ts';
import { colorTable } from '../../ui/color-maps.ts';
import { AXIS_TOKENS, tokenColor } from '../../ui/colors.ts';

const MAX_POINTS = 30_000;
const MAX_FRAMES = 200;
const SHADES = 32;
const POINT_PX = 2.5;
/** An axis is this share of its distance long, so that all look alike. */
const AXIS_SHARE = 0.06;
/** Nearer frames are the camera's own mounts. */
const LEAST_DEPTH_M = 0.05;
const TARGET_PX = 9;
/** Marks stand on a picture, whatever the theme. */
const [INK, HALO] = ['#fff', '#000c'];

export interface Projected {
  lens: Lens;
  /** At the picture's capture, with the camera's frame as its stage. */
  tree: PlacedFrames;
  clouds: (PointCloud & { cameraFromFrame: Matrix4 })[];
  targets: (Position & { name: string })[];
}

/** Where the picture is on the canvas. */
export type Placement = Record<'left' | 'top' | 'width' | 'height', number>;
type Project = (point: Vector3) => { x: number; y: number; depth: number } | undefined;

/** Near points are light, and cover the far ones. */
function paintClouds(context: CanvasRenderingContext2D, clouds: Projected['clouds'], project: Project): void {
  const point = new Vector3();
  const seen = clouds.flatMap(({ points, cameraFromFrame, origin }) => {
    const matrix = cameraFromFrame.clone().multiply(originMatrix({ origin }));
    const stride = 3 * Math.ceil((points.length / 3 / MAX_POINTS) * clouds.length);
    return Array.from({ length: Math.ceil(points.length / (stride || 1)) }, (_, index) =>
      project(point.fromArray(points, index * stride).applyMatrix4(matrix)),
    ).filter((each) => each !== undefined);
  });
  seen.sort((a, b) => b.depth - a.depth);
  const [far, near] = [seen[Math.floor(seen.length / 50)]?.depth ?? 1, seen.at(-1)?.depth ?? 0];
  const table = colorTable('ember');
  let held = -1;
  for (const { x, y, depth } of seen) {
    const shade = Math.round((SHADES - 1) * Math.max(0, (far - depth) / (far - near || 1)));
    const at = 4 * (69 + 6 * shade);
    if (shade !== held) context.fillStyle = `rgb(${table.subarray(at, at + 3).join(' ')})`;
    held = shade;
    context.fillRect(x - POINT_PX / 2, y - POINT_PX / 2, POINT_PX, POINT_PX);
  }
}

function stroke(context: CanvasRenderingContext2D, color: string): void {
  for (const [strokeStyle, lineWidth] of [[HALO, 4] as const, [color, 2] as const]) {
    Object.assign(context, { strokeStyle, lineWidth });
    context.stroke();
  }
  context.beginPath();
}

function write(context: CanvasRenderingContext2D, text: string, x: number, y: number): void {
  Object.assign(context, { strokeStyle: HALO, fillStyle: INK, lineWidth: 3, lineJoin: 'round' });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}

function paintFrames(context: CanvasRenderingContext2D, tree: PlacedFrames, project: Project): void {
  for (const [frame, matrix] of [...tree.stageFrom].slice(0, MAX_FRAMES)) {
    const origin = project(new Vector3().applyMatrix4(matrix));
    if (!origin) continue;
    AXIS_TOKENS.forEach((token, axis) => {
      const end = project(new Vector3().setComponent(axis, AXIS_SHARE * origin.depth).applyMatrix4(matrix));
      context.moveTo(origin.x, origin.y);
      context.lineTo((end ?? origin).x, (end ?? origin).y);
      stroke(context, tokenColor(token));
    });
    write(context, frame, origin.x + 6, origin.y + 14);
  }
}

export function paintProjected(
  context: CanvasRenderingContext2D,
  { lens, tree, clouds, targets }: Projected,
  { left, top, width, height }: Placement,
): void {
  const project: Project = ({ x, y, z }) => {
    const [right, down, depth] = placeInView(lens, [x, y, z]);
    if (!(depth >= LEAST_DEPTH_M && Math.abs(right) <= 1 && Math.abs(down) <= 1)) return undefined;
    return { x: left + (width * (right + 1)) / 2, y: top + (height * (down + 1)) / 2, depth };
  };
  paintClouds(context, clouds, project);
  paintFrames(context, tree, project);
  for (const { p_m, frame = '', name } of targets) {
    const matrix = tree.stageFrom.get(frame);
    const at = matrix && project(new Vector3(...p_m).applyMatrix4(matrix));
    if (!at) continue;
    context.arc(at.x, at.y, TARGET_PX, 0, 2 * Math.PI);
    stroke(context, tokenColor('accent'));
    write(context, name, at.x + TARGET_PX + 4, at.y - TARGET_PX / 2);
  }
}
