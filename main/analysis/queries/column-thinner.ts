import { emitExtremes, Extremes, type Emit } from '../../recording/signal.ts';

/** Keeps the extremes of each column of a plot, so that a one-sample spike survives any zoom. */
export function columnThinner(columnNs: number, gapNs: number) {
  const plotNs: number[] = [];
  const values: number[] = [];
  const keep: Emit = (atNs, value) => {
    plotNs.push(atNs);
    values.push(value);
  };
  let column = NaN;
  let extremes = new Extremes();
  let previousNs = NaN;

  const add: Emit = (atNs, value) => {
    // Columns are fixed on the axis, so a scrolling plot does not shimmer.
    if (Math.floor(atNs / columnNs) !== column) {
      emitExtremes(extremes, keep);
      if (atNs - previousNs > gapNs) keep((atNs + previousNs) / 2, NaN);
      column = Math.floor(atNs / columnNs);
      extremes = new Extremes();
    }
    extremes.add(atNs, value);
    previousNs = atNs;
  };
  const finish = () => {
    emitExtremes(extremes, keep);
    return { plotNs: Float64Array.from(plotNs), values: Float64Array.from(values) };
  };
  return { add, finish };
}
