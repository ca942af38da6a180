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
}

function drawBox(plot: uPlot, { fromNs, toNs, top, height, token, opacity, label }: Box): void {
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
    ctx.fillText(label, left + 4 * scale, top + 3 * scale);
  ctx.restore();
}

const knownUntilNs = ({ looksAhead, toNs, cursorNs }: Picture) => (looksAhead ? toNs : cursorNs);

export function drawActionSpans(plot: uPlot, picture: Picture): void {
  const { actions, selectedNs } = picture;
  const { top, height } = plot.bbox;
  for (const { submittedNs, submit, steps, latest } of actions) {
    const [fromNs, endNs] = [steps[0]?.plotNs ?? 0, hasEnded(latest) ? latest.plotNs : knownUntilNs(picture)];
    const opacity = submittedNs === selectedNs ? 0.16 : 0.07;
    drawBox(plot, {
      fromNs,
      toNs: endNs,
      top,
      height,
      token: ACTION_LOOK[latest.state].tone,
      opacity,
      label: submit.type,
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
