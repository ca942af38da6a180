// Trails in space, drawn on a 2D canvas: they are only lines, so they need no WebGL.
import { Box3, Vector3, type PerspectiveCamera } from 'three';
import { formatNumber } from '#shared/base/format.ts';
import { uprightFrom, type UpAxis } from '#shared/model/up-axis.ts';
import { countAtMost } from '#shared/tables/table.ts';
import { boundsOf, diagonalOf } from '../../../ui/camera/framing.ts';
import { clipToNear } from '../../../ui/camera/near-plane.ts';
import { AXIS_TOKENS, tokenColor } from '../../../ui/colors.ts';
import { drawDot, drawStrokes, type RunLine, type Stroke } from './lines.ts';

const LEAST_SIZE = 0.01;
/** The axes' directions, in a corner of the view. */
const TRIAD = { centrePx: 40, armPx: 22 };

interface Size {
  width: number;
  height: number;
}

/** The last sample by a time since the line's zero, or else its first. */
const sampleAt = ({ trace: { seconds }, zeroS }: RunLine, atS: number) =>
  Math.max(0, countAtMost(seconds.length, (at) => seconds[at] ?? Infinity, zeroS + atS + 1e-9) - 1);

export class TrailScene {
  readonly box: Box3;
  /** The side of the grid's squares. */
  readonly step: number;
  readonly #trails: { line: RunLine; points: Vector3[] }[];
  readonly #axes: Vector3[];

  /** With `sharesOrigin`, each is moved so that it is at the origin at its time 0. */
  constructor(lines: RunLine[], up: UpAxis, sharesOrigin: boolean) {
    const upright = uprightFrom(up);
    this.#trails = lines.map((line) => {
      const [xs, ys, zs] = line.trace.columns;
      const points = Array.from(xs ?? [], (x, at) =>
        new Vector3(x, ys?.[at], zs?.[at] ?? 0).applyMatrix4(upright),
      );
      const origin = sharesOrigin ? points[sampleAt(line, 0)]?.clone() : undefined;
      return { line, points: origin ? points.map((point) => point.sub(origin)) : points };
    });
    const around = boundsOf(
      this.#trails.map(({ points }) =>
        new Box3().setFromPoints(points.filter((point) => Number.isFinite(point.length()))),
      ),
    );
    this.box = around.isEmpty() ? new Box3(new Vector3(), new Vector3()) : around;
    if (diagonalOf(this.box) < LEAST_SIZE) this.box.expandByScalar(LEAST_SIZE);
    const fifth = diagonalOf(this.box) / 5;
    const power = 10 ** Math.floor(Math.log10(fifth));
    this.step = power * ([5, 2].find((factor) => factor * power <= fifth) ?? 1);
    this.#axes = [0, 1, 2].map((axis) => new Vector3().setComponent(axis, 1).applyMatrix4(upright));
  }

  /** A dot shows where each run was at `atS`. Returns what it drew. */
  draw(
    context: CanvasRenderingContext2D,
    camera: PerspectiveCamera,
    size: Size,
    atS: number,
    bold: string | undefined,
  ): Stroke[] {
    const seen = (point: Vector3) => point.clone().applyMatrix4(camera.matrixWorldInverse);
    const onScreen = (point: Vector3): [number, number] => {
      const { x, y } = point.clone().applyMatrix4(camera.projectionMatrix);
      return -point.z < camera.near * 0.999
        ? [NaN, NaN]
        : [((1 + x) * size.width) / 2, ((1 - y) * size.height) / 2];
    };
    const segment = (from: Vector3, to: Vector3) => {
      context.beginPath();
      for (const point of clipToNear([seen(from), seen(to)], camera.near)) context.lineTo(...onScreen(point));
      context.strokeStyle = tokenColor('line');
      context.stroke();
    };
    const { box, step } = this;
    const low = box.min.clone().divideScalar(step).floor().subScalar(1);
    const high = box.max.clone().divideScalar(step).ceil().addScalar(1);
    const onFloor = (x: number, y: number) => new Vector3(x * step, y * step, box.min.z);
    for (let x = low.x; x <= high.x; x++) segment(onFloor(x, low.y), onFloor(x, high.y));
    for (let y = low.y; y <= high.y; y++) segment(onFloor(low.x, y), onFloor(high.x, y));
    context.font = '11px "Inter Variable", sans-serif';
    this.#axes.forEach((axis, at) => {
      const { x, y } = axis.clone().transformDirection(camera.matrixWorldInverse);
      const endAt = (px: number) => [TRIAD.centrePx + px * x, TRIAD.centrePx - px * y] as const;
      context.fillStyle = context.strokeStyle = tokenColor(AXIS_TOKENS[at] ?? 'muted');
      context.beginPath();
      for (const px of [0, TRIAD.armPx]) context.lineTo(...endAt(px));
      context.stroke();
      const [labelX, labelY] = endAt(TRIAD.armPx + 8);
      context.fillText('xyz'.charAt(at), labelX - 3, labelY + 3);
    });
    context.fillStyle = tokenColor('muted');
    context.fillText(
      `Grid: ${formatNumber(step)} ${this.#trails[0]?.line.trace.unit ?? ''}`,
      10,
      size.height - 10,
    );

    const strokes = this.#trails.map(({ line, points }) => {
      const places = points.map((point) => onScreen(seen(point)));
      return { line, element: 0, xs: places.map(([x]) => x), ys: places.map(([, y]) => y) };
    });
    drawStrokes(context, strokes, bold);
    for (const stroke of strokes)
      drawDot(context, { stroke, sample: sampleAt(stroke.line, atS) }, stroke.line.key === bold ? 5 : 3.5);
    return strokes;
  }
}
