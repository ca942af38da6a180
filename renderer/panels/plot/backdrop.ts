// What a plot draws beside its lines: actions behind them, text or booleans as bands above them, and the cursor.
import uPlot from 'uplot';
import { hasEnded } from '#shared/api/queries.ts';
import { ACTION_LOOK } from '../../ui/action-look.ts';
import { seriesToken, tokenColor } from '../../ui/colors.ts';
import type { Picture } from './chart.ts';

export const BAND_PX = 18;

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

function drawBox(plot: uPlot, { fromNs, toNs, top, height, token, opacity, label, row = 0 }: Box): void {
  const { ctx, bbox } = plot;
  const left = Math.max(bbox.left, plot.valToPos(fromNs / 1e9, 'x', true));
  const right = Math.min(bbox.left + bbox.width, plot.valToPos(toNs / 1e9, 'x', true));
  if (right < left) return;
  const scale = uPlot.pxRatio;
  ctx.save();
  ctx.beginPath();
  ctx.rect(left, top, Math.max(scale, right - left), height);
  ctx.clip();
  ctx.fillStyle = tokenColor(token);
  ctx.globalAlpha = opacity;
  ctx.fill();
  ctx.globalAlpha = 1;
  ctx.font = `${10.5 * scale}px "Inter Variable", sans-serif`;
  ctx.textAlign = 'left';
  ctx.textBaseline = 'top';
  if (ctx.measureText(label).width + 6 * scale < right - left)
    ctx.fillText(label, left + 4 * scale, top + (3 + 13 * row) * scale);
  ctx.restore();
}

const knownUntilNs = ({ looksAhead, toNs, cursorNs }: Picture) => (looksAhead ? toNs : cursorNs);

export function drawActionSpans(plot: uPlot, picture: Picture): void {
  const { actions, selectedNs } = picture;
  const { top, height } = plot.bbox;
  // Actions that overlap are named on rows of their own.
  const endsNs: number[] = [];
  for (const { submittedNs, submit, steps, latest } of actions) {
    const [fromNs, endNs] = [steps[0]?.plotNs ?? 0, hasEnded(latest) ? latest.plotNs : knownUntilNs(picture)];
    const free = endsNs.findIndex((timeNs) => timeNs <= fromNs);
    const row = free >= 0 ? free : endsNs.length;
    endsNs[row] = endNs;
    const opacity = submittedNs === selectedNs ? 0.16 : 0.07;
    drawBox(plot, {
      fromNs,
      toNs: endNs,
      row,
      top,
      height,
      token: ACTION_LOOK[latest.state].tone,
      opacity,
      label: ACTION_LOOK[latest.state].tone === 'fault' ? `${submit.type}, ${latest.state}` : submit.type,
    });
  }
}

/** The same text has the same colour wherever it appears. */
const tokenOfLabel = (label: string) =>
  label === 'false'
    ? 'muted'
    : seriesToken(new TextEncoder().encode(label).reduce((hash, byte) => (hash * 31 + byte) % 9973, 0));

export function drawStateBands(plot: uPlot, picture: Picture): void {
  const banded = picture.signals.filter(({ states }) => states.some(({ label }) => label !== ''));
  banded.forEach(({ states }, band) => {
    const [top, height] = [(4 + band * BAND_PX) * uPlot.pxRatio, (BAND_PX - 2) * uPlot.pxRatio];
    states.forEach(({ plotNs, label }, index) => {
      if (label !== '')
        drawBox(plot, {
          fromNs: plotNs,
          toNs: states[index + 1]?.plotNs ?? knownUntilNs(picture),
          top,
          height,
          token: tokenOfLabel(label),
          opacity: 0.22,
          label,
        });
    });
  });
}

export function drawCursor(plot: uPlot, { cursorNs, looksAhead }: Picture): void {
  if (!looksAhead) return;
  const { top, height } = plot.bbox;
  drawBox(plot, { fromNs: cursorNs, toNs: cursorNs, top, height, token: 'text', opacity: 0.9, label: '' });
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
