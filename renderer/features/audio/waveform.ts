import type { Sound } from '#shared/codecs/kinds/sound.ts';
import { seriesToken, tokenColor } from '../../ui/colors.ts';

export const WAVEFORM_SECONDS = 3;
/** A lane is scaled to its peak, but not so far that faint noise looks loud. */
const QUIETEST_PEAK = 0.05;

/** Draws the end of some sounds, a lane per channel, with the lowest and highest sample of each column. */
export function drawWaveform(canvas: HTMLCanvasElement, sounds: Sound[]): void {
  const { width, height } = canvas;
  const context = canvas.getContext('2d');
  const last = sounds.at(-1);
  context?.clearRect(0, 0, width, height);
  if (!context || !last) return;

  const laneHeight = height / last.channels.length;
  const samplesPerColumn = (WAVEFORM_SECONDS * last.rateHz) / width;
  last.channels.forEach((_, lane) => {
    const [lows, highs] = [new Float32Array(width), new Float32Array(width)];
    let age = 0;
    for (const samples of sounds.map(({ channels }) => channels[lane] ?? []).reverse()) {
      for (let index = samples.length - 1; index >= 0; index--) {
        const column = width - 1 - Math.floor(age++ / samplesPerColumn);
        const sample = samples[index] ?? 0;
        if (sample < (lows[column] ?? -1)) lows[column] = sample;
        if (sample > (highs[column] ?? 1)) highs[column] = sample;
      }
    }
    context.fillStyle = tokenColor(seriesToken(lane));
    const [middle, reach] = [
      laneHeight * (lane + 0.5),
      (laneHeight * 0.45) / Math.max(QUIETEST_PEAK, ...highs, -Math.min(...lows)),
    ];
    highs.forEach((high, column) =>
      context.fillRect(column, middle - high * reach, 1, Math.max(1, (high - (lows[column] ?? 0)) * reach)),
    );
  });
}
