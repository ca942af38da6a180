import 'uplot/dist/uPlot.min.css';
import { useEffect, useEffectEvent, useRef, type MouseEvent } from 'react';
import uPlot from 'uplot';
import { formatCount, formatNumber } from '#shared/base/format.ts';
import { tokenColor, useColorScheme } from '../../../ui/colors.ts';
import { useSize } from '../../../ui/use-size.ts';
import { axisExponent, axisLabel, constantRange } from '../../../ui/value-axis.ts';
import {
  drawStrokes,
  extentOf,
  pointedAt,
  timeExtentOf,
  type LinesProps,
  type RunLine,
  type Stroke,
} from './lines.ts';

/** Runs share no times, so uPlot is given only the corners, and the lines are drawn over its axes. */
function createPlot(
  host: HTMLElement,
  lines: RunLine[],
  size: { width: number; height: number },
  draw: (context: CanvasRenderingContext2D, strokes: Stroke[]) => void,
) {
  const columns = lines.flatMap(({ trace }) => trace.columns);
  const [exponent, unit = ''] = [axisExponent(columns), lines[0]?.trace.unit];
  const [fromS = 0, toS = 1] = timeExtentOf(lines) ?? [];
  const [least = 0, most = 0] = extentOf(columns)?.map((value) => value / 10 ** exponent) ?? [];
  const axis = {
    stroke: tokenColor('muted'),
    font: '11px "Inter Variable", sans-serif',
    ticks: { show: false },
    grid: { stroke: tokenColor('line'), width: 1 },
  };
  function drawLines(plot: uPlot): void {
    const { ctx: context, bbox } = plot;
    const ratio = devicePixelRatio;
    const strokes = lines.flatMap((line) => {
      const xs = line.trace.seconds.map((seconds) => plot.valToPos(seconds - line.zeroS, 'x'));
      return line.trace.columns.map((values, element) => ({
        ...{ line, element, xs },
        ys: values.map((value) => plot.valToPos(value / 10 ** exponent, 'y')),
      }));
    });
    context.save();
    context.beginPath();
    context.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    context.clip();
    context.setTransform(ratio, 0, 0, ratio, bbox.left, bbox.top);
    if (fromS < 0) {
      context.fillStyle = tokenColor('muted');
      context.fillRect(plot.valToPos(0, 'x') - 0.5, 0, 1, bbox.height / ratio);
    }
    draw(context, strokes);
    context.restore();
  }
  return new uPlot(
    {
      ...size,
      padding: [10, 24, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { dist: 4 } },
      scales: {
        x: { time: false },
        y: { range: constantRange(least, most) ?? uPlot.rangeNum(least, most, 0.1, true) },
      },
      axes: [
        {
          ...axis,
          size: 24,
          space: 72,
          values: (_, splits) => splits.map((seconds) => `${formatNumber(seconds)} s`),
        },
        {
          ...axis,
          size: 64,
          space: 28,
          values: (_, splits) => splits.map((value) => `${axisLabel(value, exponent)} ${unit}`.trim()),
        },
      ],
      series: [{}, { paths: () => null, points: { show: false } }],
      hooks: { draw: [drawLines] },
    },
    [
      [fromS, toS > fromS ? toS : fromS + 1],
      [least, most],
    ],
    host,
  );
}

/** A drag zooms, and a double click shows all again. */
export function OverlayPlot({ lines, bold, onPoint, onPick }: LinesProps) {
  const [sized, size] = useSize();
  const scheme = useColorScheme();
  const host = useRef<HTMLDivElement>(null);
  const drawn = useRef<{ plot?: uPlot; strokes: Stroke[] }>({ strokes: [] });
  const draw = useEffectEvent((context: CanvasRenderingContext2D, strokes: Stroke[]) => {
    drawn.current.strokes = strokes;
    drawStrokes(context, strokes, bold);
  });
  useEffect(() => {
    if (!host.current || size.width === 0) return undefined;
    const plot = createPlot(host.current, lines, size, (...args) => draw(...args));
    drawn.current.plot = plot;
    return () => plot.destroy();
  }, [lines, size, scheme]);
  useEffect(() => {
    // A plot that has just been made is about to draw, and has no scales until then.
    if (typeof drawn.current.plot?.scales.x?.min === 'number') drawn.current.plot.redraw(false);
  }, [bold]);

  function pointed({ clientX, clientY }: MouseEvent) {
    const { plot, strokes } = drawn.current;
    const { left = NaN, top = NaN } = plot?.over.getBoundingClientRect() ?? {};
    return pointedAt(strokes, clientX - left, clientY - top);
  }
  function pick(event: MouseEvent): void {
    const found = pointed(event);
    if (found) onPick(found);
  }
  return (
    <div ref={sized} className="fill run-canvas">
      <div
        ref={host}
        role="img"
        aria-label={`A plot of ${formatCount(lines.length, 'run')}`}
        onPointerMove={(event) => onPoint(event.buttons === 0 ? pointed(event) : undefined)}
        onPointerLeave={() => onPoint(undefined)}
        onClick={pick}
      />
    </div>
  );
}
