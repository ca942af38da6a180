// What the plot and the trails share: runs as lines on a canvas, one of which the pointer may be on.
import type { RunTrace } from '#shared/api/runs.ts';
import type { Run } from '#shared/runs/run.ts';
import { tokenColor } from '../../../ui/colors.ts';

export interface RunLine {
  run: Run;
  key: string;
  /** A theme token. */
  color: string;
  trace: RunTrace;
  /** The moment of the run that is drawn at time 0. */
  zeroS: number;
}

/** A line's samples on the canvas, in CSS pixels. NaN is a gap. */
export interface Stroke {
  line: RunLine;
  xs: ArrayLike<number>;
  ys: ArrayLike<number>;
  /** Which element of a vector it is. */
  element: number;
}

export interface Pointed {
  stroke: Stroke;
  sample: number;
}

/** They tell a vector's elements apart, since the colour tells runs apart. */
export const DASHES = [[], [6, 3], [2, 3], [9, 3, 2, 3], [12, 4], [1, 5], [4, 6], [9, 3, 2, 3, 2, 3]];
const REACH_PX = 12;

/** The run with the key `bold` is drawn last, and the others fade. */
export function drawStrokes(
  context: CanvasRenderingContext2D,
  strokes: Stroke[],
  bold: string | undefined,
): void {
  const isBold = ({ line }: Stroke) => line.key === bold;
  const usualAlpha = strokes.some(isBold) ? 0.25 : strokes.length > 10 ? 0.65 : 1;
  context.save();
  for (const stroke of strokes.toSorted((a, b) => Number(isBold(a)) - Number(isBold(b)))) {
    const { line, xs, ys, element } = stroke;
    context.strokeStyle = tokenColor(line.color);
    Object.assign(context, {
      globalAlpha: isBold(stroke) ? 1 : usualAlpha,
      lineWidth: isBold(stroke) ? 2.5 : 1.25,
    });
    Object.assign(context, { lineJoin: 'round', lineCap: element === 0 ? 'round' : 'butt' });
    context.setLineDash(DASHES[element] ?? []);
    context.beginPath();
    for (let at = 0, isJoined = false; at < xs.length; at++) {
      const [x = NaN, y = NaN] = [xs[at], ys[at]];
      const isThere = Number.isFinite(x + y);
      if (isThere && !isJoined) context.moveTo(x, y);
      if (isThere) context.lineTo(x, y);
      isJoined = isThere;
    }
    context.stroke();
  }
  context.restore();
}

export function drawDot(
  context: CanvasRenderingContext2D,
  { stroke: { line, xs, ys }, sample }: Pointed,
  radiusPx: number,
): void {
  context.save();
  Object.assign(context, {
    fillStyle: tokenColor(line.color),
    strokeStyle: tokenColor('panel'),
    lineWidth: 1,
  });
  context.beginPath();
  context.arc(xs[sample] ?? NaN, ys[sample] ?? NaN, radiusPx, 0, 2 * Math.PI);
  context.fill();
  context.stroke();
  context.restore();
}

/** The stroke that passes nearest to a point, with the sample that is nearest there. */
export function pointedAt(strokes: Stroke[], x: number, y: number): Pointed | undefined {
  let [least, found] = [REACH_PX, undefined as Pointed | undefined];
  for (const stroke of strokes) {
    const { xs, ys } = stroke;
    for (let at = 0; at < xs.length; at++) {
      const [fromX = NaN, fromY = NaN] = [xs[at], ys[at]];
      const [alongX, alongY] = [(xs[at + 1] ?? NaN) - fromX || 0, (ys[at + 1] ?? NaN) - fromY || 0];
      const share = Math.max(
        0,
        Math.min(1, ((x - fromX) * alongX + (y - fromY) * alongY) / (alongX ** 2 + alongY ** 2) || 0),
      );
      const distance = Math.hypot(fromX + share * alongX - x, fromY + share * alongY - y);
      if (distance < least) [least, found] = [distance, { stroke, sample: at + Math.round(share) }];
    }
  }
  return found;
}

/** The least and the most of some numbers, gaps aside. */
export function extentOf(all: Iterable<number>[]): [least: number, most: number] | undefined {
  let [least, most] = [Infinity, -Infinity];
  for (const values of all)
    for (const value of values)
      if (Number.isFinite(value)) [least, most] = [Math.min(least, value), Math.max(most, value)];
  return least <= most ? [least, most] : undefined;
}

export const timeExtentOf = (lines: RunLine[]) =>
  extentOf(
    lines.map(({ trace: { seconds }, zeroS }) => extentOf([seconds])?.map((end) => end - zeroS) ?? []),
  );

export interface LinesProps {
  lines: RunLine[];
  bold: string | undefined;
  onPoint: (pointed: Pointed | undefined) => void;
  onPick: (pointed: Pointed) => void;
}
