import type { SignalView } from '#shared/api/queries.ts';
import { Table } from '#shared/model/table.ts';

/** Samples per bucket at each level of the pyramid. */
const LEVEL_SAMPLES = [64, 2048, 65_536];
const MAX_STATES = 500;
const MAX_LABEL_CHARACTERS = 80;

type Emit = (plotNs: number, value: number) => void;

/** The lowest and the highest of some samples, which is all that a plot can show of them in one column. */
class Extremes {
  minNs = NaN;
  min = NaN;
  maxNs = NaN;
  max = NaN;

  add(plotNs: number, value: number): void {
    if (value < this.min || Number.isNaN(this.min)) [this.minNs, this.min] = [plotNs, value];
    if (value >= this.max || Number.isNaN(this.max)) [this.maxNs, this.max] = [plotNs, value];
  }
}

function emitExtremes({ minNs, min, maxNs, max }: Omit<Extremes, 'add'>, emit: Emit): void {
  if (Number.isNaN(minNs)) return;
  if (maxNs < minNs) emit(maxNs, max);
  emit(minNs, min);
  if (maxNs > minNs || (maxNs === minNs && max > min)) emit(maxNs, max);
}

/** One path of a JSON channel: a min/max pyramid of its numbers, and the changes of its text or booleans. */
export class Signal {
  /** The channel's frames from `start` up to `end` have been added. */
  readonly start: number;
  #end: number;
  readonly #levels = LEVEL_SAMPLES.map((samples) => ({
    samples,
    filling: new Extremes(),
    buckets: new Table('minNs', 'min', 'maxNs', 'max'),
  }));
  readonly #states = new Table('index', 'plotNs', 'label');
  readonly #labels: string[] = [];
  #label = '';

  constructor(start: number) {
    this.start = this.#end = start;
  }

  get end(): number {
    return this.#end;
  }

  add(plotNs: number, value: unknown): void {
    const label =
      typeof value === 'string' || typeof value === 'boolean'
        ? String(value).slice(0, MAX_LABEL_CHARACTERS)
        : '';
    if (label !== this.#label)
      this.#states.append({ index: this.#end, plotNs, label: this.#labels.push((this.#label = label)) - 1 });

    const added = ++this.#end - this.start;
    for (const level of this.#levels) {
      level.filling.add(plotNs, numberOf(value));
      if (added % level.samples > 0) continue;
      level.buckets.append(level.filling);
      level.filling = new Extremes();
    }
  }

  /** Emits frames `[from, to)` from the coarsest buckets that still give each column its own. */
  sample(
    from: number,
    to: number,
    columns: number,
    emitRaw: (from: number, to: number, emit: Emit) => void,
    emit: Emit,
  ): void {
    const usable = this.#levels.filter(({ samples }) => samples <= (to - from) / columns).reverse();
    const finest = usable.at(-1)?.samples ?? Infinity;
    for (let index = from; index < to;) {
      const offset = index - this.start;
      const level = usable.find(({ samples }) => offset % samples === 0 && index + samples <= to);
      const bucket = level?.buckets.row(offset / level.samples);
      const next = level ? index + level.samples : Math.min(to, index + finest - (offset % finest));
      if (bucket) emitExtremes(bucket, emit);
      else emitRaw(index, next, emit);
      index = next;
    }
  }

  statesIn(from: number, to: number): SignalView['states'] {
    const states = this.#states;
    const end = states.countUpTo('index', to - 1);
    const start = Math.max(0, states.countUpTo('index', from) - 1);
    const stride = Math.ceil((end - start) / MAX_STATES);
    return Array.from({ length: Math.ceil((end - start) / stride) || 0 }, (_, step) => {
      const row = end - 1 - step * stride;
      return { plotNs: states.get(row, 'plotNs'), label: this.#labels[states.get(row, 'label')] ?? '' };
    }).reverse();
  }
}

export const numberOf = (value: unknown): number =>
  typeof value === 'number' && Number.isFinite(value) ? value : NaN;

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
