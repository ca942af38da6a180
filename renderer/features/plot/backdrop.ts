// What a plot draws beside its lines: actions behind them, text or booleans as bands above them, and the cursor.
import uPlot from 'uplot';
import { hasEnded } from '#shared/awp/action-reducer.ts';
import { ACTION_LOOK } from '../../ui/action-look.ts';
import { seriesToken, tokenColor } from '../../ui/colors.ts';
import { packRows } from '../../ui/pack-rows.ts';
import type { ChartData } from './chart-data.ts';

export const BAND_PX = 18;
const ROW_PX = 13;

interface Box {
  fromNs: number;
  toNs: number;
  top: number;
  height: number;
  token: string;
  opacity: number;
  label: string;
  /** Of the lines of text from the top. */
  row?: number;
}

function edgesOf(plot: uPlot, { fromNs, toNs }: Box): [left: number, right: number] {
  const { left, width } = plot.bbox;
  return [
    Math.max(left, plot.valToPos(fromNs / 1e9, 'x', true)),
    Math.min(left + width, plot.valToPos(toNs / 1e9, 'x', true)),
  ];
}

function fillBox(plot: uPlot, box: Box): void {
  const { ctx } = plot;
  const [left, right] = edgesOf(plot, box);
  if (right < left) return;
  ctx.save();
  ctx.fillStyle = tokenColor(box.token);
  ctx.globalAlpha = box.opacity;
  ctx.fillRect(left, box.top, Math.max(uPlot.pxRatio, right - left), box.height);
  ctx.restore();
}

/** A `backed` name hides the lines behind it. */
function nameBox(plot: uPlot, box: Box, look: 'plain' | 'backed'): void {
  const { ctx } = plot;
  const { top, height, token, label, row = 0 } = box;
  const [left, right] = edgesOf(plot, box);
  const scale = uPlot.pxRatio;
  const [x, y] = [left + 4 * scale, top + (3 + ROW_PX * row) * scale];
  if (right - left < 6 * scale || y + ROW_PX * scale > top + height) return;
  ctx.save();
  ctx.font = `${10.5 * scale}px "Inter Variable", sans-serif`;
  ctx.textAlign = 'left';
  ctx.textBaseline = 'top';
  const { width } = ctx.measureText(label);
  if (width + 6 * scale < right - left) {
    ctx.fillStyle = tokenColor('panel');
    if (look === 'backed') ctx.fillRect(x - 2 * scale, y - scale, width + 4 * scale, ROW_PX * scale);
    ctx.fillStyle = tokenColor(token);
    ctx.fillText(label, x, y);
  }
  ctx.restore();
}

const knownUntilNs = ({ looksAhead, toNs, cursorNs }: ChartData) => (looksAhead ? toNs : cursorNs);

function actionBoxes(plot: uPlot, chartData: ChartData): Box[] {
  const { actions, selectedNs } = chartData;
  const { top, height } = plot.bbox;
  const spans = actions.map(({ steps, latest }): [number, number] => [
    steps[0]?.plotNs ?? 0,
    hasEnded(latest) ? latest.plotNs : knownUntilNs(chartData),
  ]);
  const rows = packRows(spans);
  return actions.map(({ submittedNs, submit, latest }, index) => {
    const [fromNs = 0, toNs = 0] = spans[index] ?? [];
    const opacity = submittedNs === selectedNs ? 0.16 : 0.07;
    return {
      fromNs,
      toNs,
      row: rows[index],
      top,
      height,
      token: ACTION_LOOK[latest.state].tone,
      opacity,
      label: ACTION_LOOK[latest.state].tone === 'fault' ? `${submit.type}, ${latest.state}` : submit.type,
    };
  });
}

export function drawActionSpans(plot: uPlot, chartData: ChartData): void {
  for (const box of actionBoxes(plot, chartData)) fillBox(plot, box);
}

export function drawActionNames(plot: uPlot, chartData: ChartData): void {
  for (const box of actionBoxes(plot, chartData)) nameBox(plot, box, 'backed');
}

/** The same text has the same colour wherever it appears. */
const tokenOfLabel = (label: string) =>
  label === 'false'
    ? 'muted'
    : seriesToken(new TextEncoder().encode(label).reduce((hash, byte) => (hash * 31 + byte) % 9973, 0));

export function drawStateBands(plot: uPlot, chartData: ChartData): void {
  const banded = chartData.signals.filter(({ states }) => states.some(({ label }) => label !== ''));
  banded.forEach(({ states }, band) => {
    const [top, height] = [(4 + band * BAND_PX) * uPlot.pxRatio, (BAND_PX - 2) * uPlot.pxRatio];
    states.forEach(({ plotNs, label }, index) => {
      if (label === '') return;
      const toNs = states[index + 1]?.plotNs ?? knownUntilNs(chartData);
      const box = { fromNs: plotNs, toNs, top, height, token: tokenOfLabel(label), opacity: 0.22, label };
      fillBox(plot, box);
      nameBox(plot, box, 'plain');
    });
  });
}

export function drawCursor(plot: uPlot, { cursorNs, looksAhead }: ChartData): void {
  if (!looksAhead) return;
  const { top, height } = plot.bbox;
  fillBox(plot, { fromNs: cursorNs, toNs: cursorNs, top, height, token: 'text', opacity: 0.9, label: '' });
}

const TAG_PX = 12;

/** Each line ends in its number from the legend, so that colour is not all that tells lines apart. */
export function drawLineNumbers(plot: uPlot): void {
  if (plot.series.length <= 2) return;
  const { ctx, bbox, data, series } = plot;
  const side = TAG_PX * uPlot.pxRatio;
  const tags: { x: number; y: number }[] = [];
  ctx.save();
  ctx.font = `700 ${0.75 * side}px "Inter Variable", sans-serif`;
  ctx.textAlign = 'center';
  ctx.textBaseline = 'middle';
  for (let line = 1; line < data.length; line++) {
    const values = data[line] ?? [];
    let last = series[0]?.idxs?.[1] ?? -1;
    while (last >= 0 && typeof values[last] !== 'number') last--;
    if (last < 0) continue;
    const y = plot.valToPos(values[last] ?? 0, series[line]?.scale ?? '', true);
    let x = Math.min(bbox.left + bbox.width - side / 2, plot.valToPos(data[0][last] ?? 0, 'x', true));
    while (tags.some((tag) => Math.abs(tag.x - x) <= side && Math.abs(tag.y - y) < side)) x -= side + 2;
    if (x < bbox.left) continue;
    tags.push({ x, y });
    ctx.fillStyle = tokenColor(seriesToken(line - 1));
    ctx.beginPath();
    ctx.roundRect(x - side / 2, y - side / 2, side, side, side / 4);
    ctx.fill();
    ctx.fillStyle = tokenColor('panel');
    ctx.fillText(String(line), x, y + 1);
  }
  ctx.restore();
}
