import uPlot from 'uplot';
import type { PairsView } from '#shared/api/queries.ts';
import { seriesToken, tokenColor } from '../../ui/colors.ts';
import { axisExponent, axisLabel, constantRange } from '../../ui/value-axis.ts';
import { axisLook } from './chart.ts';

export interface XyData {
  curves: PairsView[];
  /** Of x, and then of each curve. */
  units: (string | undefined)[];
  size: { width: number; height: number };
  scheme: string;
}

const Y_AXIS_PX = 64;
const X_AXIS_PX = 24;
const PADDING: uPlot.Padding = [12, 24, 0, 0];

function extentOf(curves: PairsView[], axis: 0 | 1): [min: number, max: number] {
  let [min, max] = [Infinity, -Infinity];
  for (const { points } of curves)
    for (let at = axis; at < points.length; at += 2) {
      const value = points[at] ?? NaN;
      if (value < min) min = value;
      if (value > max) max = value;
    }
  if (min > max) return [-1, 1];
  const margin = 0.05 * (max - min);
  return [min - margin, max + margin];
}

/** With one unit on both axes a circle is round, as a path on the floor needs. */
function rangesOf({ curves, units, size }: XyData) {
  const extents = [extentOf(curves, 0), extentOf(curves, 1)];
  const pixels = [size.width - Y_AXIS_PX - 24, size.height - X_AXIS_PX - 12];
  const perPixel = Math.max(
    ...extents.map(([min, max], axis) => (max - min) / Math.max(1, pixels[axis] ?? 1)),
  );
  const isEven = units[0] !== undefined && units.every((unit) => unit === units[0]);
  return extents.map(([min, max], axis) => {
    const half = isEven ? (perPixel * Math.max(1, pixels[axis] ?? 1)) / 2 : (max - min) / 2;
    const [low, high] = [(min + max) / 2 - half, (min + max) / 2 + half];
    const exponent = axisExponent([[low, high]]);
    const scaled = [low / 10 ** exponent, high / 10 ** exponent] as const;
    const [from, to] = constantRange(...scaled) ?? scaled;
    return { min: from, max: to, exponent };
  });
}

function drawCurves(plot: uPlot, curves: PairsView[], [xExponent = 0, yExponent = 0]: number[]): void {
  const { ctx } = plot;
  const place = (x = NaN, y = NaN) =>
    [plot.valToPos(x / 10 ** xExponent, 'x', true), plot.valToPos(y / 10 ** yExponent, 'y', true)] as const;
  ctx.save();
  ctx.lineWidth = 1.5 * uPlot.pxRatio;
  ctx.lineJoin = ctx.lineCap = 'round';
  curves.forEach(({ points, cursor }, index) => {
    ctx.strokeStyle = ctx.fillStyle = tokenColor(seriesToken(index + 1));
    ctx.beginPath();
    for (let at = 0; at < points.length; at += 2) {
      const point = place(points[at], points[at + 1]);
      if (Number.isNaN(points[at - 2] ?? NaN)) ctx.moveTo(...point);
      ctx.lineTo(...point);
    }
    ctx.stroke();
    if (!cursor) return;
    ctx.beginPath();
    ctx.arc(...place(...cursor), 4 * uPlot.pxRatio, 0, 2 * Math.PI);
    ctx.fill();
    ctx.strokeStyle = tokenColor('text');
    ctx.stroke();
  });
  ctx.restore();
}

/** The canvas of an X–Y plot. uPlot draws only its axes, since its lines have to go from left to right. */
export class XyChart {
  #host: HTMLElement | undefined;
  #plot: uPlot | undefined;
  #shape = '';
  #curves: PairsView[] = [];
  /** Of x and y: the power of ten that its values are divided by. */
  #exponents = [0, 0];

  /** Returns the function that takes the chart down again. */
  mount(host: HTMLElement | null): () => void {
    this.#host = host ?? undefined;
    return () => {
      this.#plot?.destroy();
      this.#plot = undefined;
    };
  }

  draw(data: XyData): void {
    const { size, units, scheme } = data;
    const shape = JSON.stringify([units, scheme, size]);
    if (shape !== this.#shape || !this.#plot) {
      this.#plot?.destroy();
      [this.#plot, this.#shape] = [this.#create(data), shape];
    }
    const [plot, [x, y]] = [this.#plot, rangesOf(data)];
    this.#curves = data.curves;
    if (!x || !y) return;
    this.#exponents = [x.exponent, y.exponent];
    plot.batch(() => {
      plot.setData(
        [
          [x.min, x.max],
          [y.min, y.max],
        ],
        false,
      );
      plot.setScale('x', x);
      plot.setScale('y', y);
    });
  }

  #create({ size, units: [xUnit, ...yUnits] }: XyData): uPlot {
    const labelled =
      (axis: number, unit = '') =>
      (_: uPlot, splits: number[]) =>
        splits.map((value) => `${axisLabel(value, this.#exponents[axis] ?? 0)} ${unit}`.trim());
    return new uPlot(
      {
        ...size,
        padding: PADDING,
        legend: { show: false },
        cursor: { show: false },
        scales: { x: { time: false, auto: false }, y: { auto: false } },
        axes: [
          { ...axisLook(), size: X_AXIS_PX, space: 72, values: labelled(0, xUnit) },
          {
            ...axisLook(),
            size: Y_AXIS_PX,
            space: 28,
            values: labelled(1, new Set(yUnits).size === 1 ? yUnits[0] : ''),
          },
        ],
        series: [{}, { paths: () => null, points: { show: false } }],
        hooks: { draw: [(plot) => drawCurves(plot, this.#curves, this.#exponents)] },
      },
      [[], []],
      this.#host,
    );
  }
}
