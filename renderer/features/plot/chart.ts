import 'uplot/dist/uPlot.min.css';
import uPlot from 'uplot';
import type { PlotLine, SignalView } from '#shared/api/queries.ts';
import { clamp } from '#shared/base/clamp.ts';
import { formatNumber } from '#shared/base/format.ts';
import { countAtMost } from '#shared/tables/table.ts';
import { seriesToken, tokenColor } from '../../ui/colors.ts';
import {
  BAND_PX,
  drawActionNames,
  drawActionSpans,
  drawCursor,
  drawLineNumbers,
  drawStateBands,
} from './backdrop.ts';
import type { ChartData } from './chart-data.ts';
import { signalUnit } from './signals.ts';
import { axisExponent, axisLabel, constantRange } from '../../ui/value-axis.ts';

/** A part of the plot axis. Without `toNs` it ends at the cursor and moves with it. */
export interface TimeWindow {
  spanNs: number;
  toNs?: number;
}

/** Each signal's value under the pointer, or else its newest. */
export interface Readout {
  atNs?: number;
  values: (string | undefined)[];
}

const FONT = '11px "Inter Variable", sans-serif';
const [RIGHT, LEFT] = [1, 3];
const MIN_SPAN_NS = 1e4;
const MAX_SPAN_NS = 86_400e9;

/** Decimal below a second, and then the steps of a clock. */
const AXIS_STEPS_S = [
  ...[1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1].flatMap((unit) => [unit, 2 * unit, 5 * unit]),
  ...[1, 60].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 6, 12, 24, 168].map((hours) => hours * 3600),
];

export const axisLook = () => ({
  stroke: tokenColor('muted'),
  font: FONT,
  ticks: { show: false },
  grid: { stroke: tokenColor('line'), width: 1 },
});

const hasStates = ({ states }: SignalView) => states.some(({ label }) => label !== '');

const valueRange = (_: uPlot, min: number | null, max: number | null): uPlot.Range.MinMax =>
  constantRange(min, max) ?? uPlot.rangeNum(min ?? 0, max ?? 0, 0.1, true);

const scaleOf = (ref: PlotLine | undefined) => `unit:${(ref && signalUnit(ref)) ?? ''}`;

function axisTime(seconds: number, stepSeconds: number): string {
  if (seconds < 0) return '';
  const digits = stepSeconds.toFixed(9).replace(/0+$/, '').split('.')[1]?.length ?? 0;
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const lead = hours > 0 ? `${hours}:${String(minutes).padStart(2, '0')}` : minutes;
  return `${lead}:${(seconds % 60).toFixed(digits).padStart(digits > 0 ? digits + 3 : 2, '0')}`;
}

/** The canvas of one plot. It is rebuilt when its series or theme change, and otherwise only given new data. */
export class Chart {
  readonly #onZoom: (window: TimeWindow | undefined) => void;
  readonly #onReadout: (readout: Readout) => void;
  #host: HTMLElement | undefined;
  #plot: uPlot | undefined;
  #shape = '';
  #chartData: ChartData | undefined;
  #isPinned = false;
  /** By scale: the power of ten that its values were divided by. */
  #exponents = new Map<string, number>();

  constructor(onZoom: (window: TimeWindow | undefined) => void, onReadout: (readout: Readout) => void) {
    this.#onZoom = (window) => {
      this.#isPinned = window?.toNs !== undefined;
      onZoom(window);
    };
    this.#onReadout = onReadout;
  }

  /** Returns the function that takes the chart down again. */
  mount(host: HTMLElement | null): () => void {
    this.#host = host ?? undefined;
    return () => {
      this.#plot?.destroy();
      this.#plot = undefined;
    };
  }

  draw(chartData: ChartData): void {
    this.#chartData = chartData;
    const { refs, signals, size, scheme, fromNs, toNs } = chartData;
    const shape = JSON.stringify([refs, signals.map(hasStates), scheme]);
    if (shape !== this.#shape || !this.#plot) {
      this.#plot?.destroy();
      this.#plot = this.#create(chartData);
      this.#shape = shape;
    }
    const plot = this.#plot;
    const valuesOn = (scale: string) =>
      signals.filter((_, index) => scaleOf(refs[index]) === scale).map(({ values }) => values);
    this.#exponents = new Map(
      [...new Set(refs.map(scaleOf))].map((scale) => [scale, axisExponent(valuesOn(scale))]),
    );
    const tables = signals.map(({ plotNs, values }, index): uPlot.AlignedData => {
      const unit = 10 ** (this.#exponents.get(scaleOf(refs[index])) ?? 0);
      return [
        Array.from(plotNs, (ns) => ns / 1e9),
        Array.from(values, (value) => (Number.isNaN(value) ? null : value / unit)),
      ];
    });
    plot.batch(() => {
      if (plot.width !== size.width || plot.height !== size.height) plot.setSize(size);
      plot.setData(uPlot.join(tables), false);
      plot.setScale('x', { min: fromNs / 1e9, max: toNs / 1e9 });
    });
  }

  readout(): Readout {
    const left = this.#plot?.cursor.left ?? -1;
    const atNs = left >= 0 ? (this.#plot?.posToVal(left, 'x') ?? 0) * 1e9 : undefined;
    const limitNs = atNs ?? Math.min(this.#chartData?.toNs ?? 0, this.#chartData?.cursorNs ?? 0);
    const values = this.#chartData?.signals.map(({ plotNs, values: numbers, states, newestValue }, index) => {
      const drawn = numbers[countAtMost(plotNs.length, (at) => plotNs[at] ?? Infinity, limitNs) - 1];
      // A column keeps only its extremes, and the sample at the cursor is seldom one of them.
      const value = atNs === undefined && limitNs === this.#chartData?.cursorNs ? newestValue : drawn;
      const ref = this.#chartData?.refs[index];
      if (value !== undefined && !Number.isNaN(value))
        return `${formatNumber(value)} ${(ref && signalUnit(ref)) ?? ''}`.trim();
      return states.findLast((state) => state.plotNs <= limitNs)?.label;
    });
    return { atNs, values: values ?? [] };
  }

  #create({ refs, signals, size }: ChartData): uPlot {
    const lines = refs.filter((_, index) => !signals[index] || !hasStates(signals[index]));
    const scales = [...new Set(lines.map(scaleOf))];
    const axis = axisLook();
    const withData = (draw: (plot: uPlot, chartData: ChartData) => void) => [
      (plot: uPlot) => this.#chartData && draw(plot, this.#chartData),
    ];

    const plot = new uPlot(
      {
        ...size,
        padding: [
          8 + BAND_PX * signals.filter(hasStates).length,
          scales.length > 1 ? 0 : 24,
          0,
          scales.length > 0 ? 0 : 16,
        ],
        legend: { show: false },
        cursor: {
          y: false,
          points: { show: false },
          drag: { setScale: false },
          bind: { dblclick: () => () => (this.#onZoom(undefined), null) },
        },
        scales: {
          x: { time: false, auto: false },
          ...Object.fromEntries(scales.map((scale) => [scale, { range: valueRange }])),
        },
        axes: [
          {
            ...axis,
            size: 24,
            space: 72,
            incrs: AXIS_STEPS_S,
            values: (_, splits, __, ___, step) => splits.map((seconds) => axisTime(seconds, step)),
          },
          ...scales.map((scale, index): uPlot.Axis => ({
            ...axis,
            scale,
            side: index % 2 === 0 ? LEFT : RIGHT,
            size: 64,
            space: 28,
            grid: { ...axis.grid, show: index === 0 },
            values: (_, splits) =>
              splits.map((value) =>
                `${axisLabel(value, this.#exponents.get(scale) ?? 0)} ${scale.slice('unit:'.length)}`.trim(),
              ),
          })),
        ],
        series: [
          {},
          ...refs.map((ref, index) => ({
            scale: scaleOf(ref),
            stroke: tokenColor(seriesToken(index)),
            width: 1.5,
            points: { size: 4, space: 12 },
          })),
        ],
        hooks: {
          drawClear: withData(drawActionSpans),
          draw: [...[drawStateBands, drawActionNames, drawCursor].flatMap(withData), drawLineNumbers],
          setCursor: [({ cursor }) => cursor.event && this.#onReadout(this.readout())],
          setSelect: [(selected) => this.#zoomToSelection(selected)],
        },
      },
      [[], ...refs.map(() => [])],
      this.#host,
    );
    plot.over.addEventListener('wheel', (event) => this.#zoomByWheel(plot, event), { passive: false });
    return plot;
  }

  #zoomToSelection(plot: uPlot): void {
    const { left, width } = plot.select;
    if (width < 4) return;
    const [fromNs, toNs] = [plot.posToVal(left, 'x') * 1e9, plot.posToVal(left + width, 'x') * 1e9];
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    this.#onZoom({ spanNs: Math.max(MIN_SPAN_NS, toNs - fromNs), toNs });
  }

  /** A moving plot keeps moving; a pinned one zooms about the pointer. Shift pans, which pins it. */
  #zoomByWheel(plot: uPlot, event: WheelEvent): void {
    event.preventDefault();
    const { fromNs = 0, toNs = 0 } = this.#chartData ?? {};
    const delta = event.deltaY || event.deltaX;
    if (event.shiftKey || event.deltaY === 0) {
      this.#onZoom({ spanNs: toNs - fromNs, toNs: toNs + ((toNs - fromNs) * delta) / 1000 });
      return;
    }
    const spanNs = clamp((toNs - fromNs) * 2 ** (delta / 300), MIN_SPAN_NS, MAX_SPAN_NS);
    const pointerNs = plot.posToVal(event.offsetX, 'x') * 1e9;
    this.#onZoom({
      spanNs,
      toNs:
        this.#isPinned || this.#chartData?.looksAhead
          ? pointerNs + ((toNs - pointerNs) * spanNs) / (toNs - fromNs)
          : undefined,
    });
  }
}
