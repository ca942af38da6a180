import Type from 'typebox';
import type { SignalView } from '#shared/api/queries.ts';
import type { History } from '#shared/tables/history.ts';
import type { Table } from '#shared/tables/table.ts';
import type { Tables } from '#shared/tables/tables.ts';

/** Samples per bucket at each level of the pyramid. */
const LEVEL_SAMPLES = [64, 256, 1024, 4096, 16_384, 65_536, 262_144];
/** A level that outgrows this is given up, so that a signal takes a few MiB of pages however long it runs. */
const MAX_BUCKETS = 32_000;
/** More frames than this are not parsed for one picture. */
const MAX_RAW_SAMPLES = 131_072;
const MAX_STATES = 500;
const MAX_LABEL_CHARACTERS = 80;

const Label = Type.String();

export type Emit = (plotNs: number, value: number) => void;

/** The lowest and the highest of some samples, which is all that a plot can show of them in one column. */
export class Extremes {
  minNs = NaN;
  min = NaN;
  maxNs = NaN;
  max = NaN;

  add(plotNs: number, value: number): void {
    if (value < this.min || Number.isNaN(this.min)) {
      this.minNs = plotNs;
      this.min = value;
    }
    if (value >= this.max || Number.isNaN(this.max)) {
      this.maxNs = plotNs;
      this.max = value;
    }
  }

  reset(): void {
    this.minNs = this.min = this.maxNs = this.max = NaN;
  }
}

export function emitExtremes({ minNs, min, maxNs, max }: Omit<Extremes, 'add' | 'reset'>, emit: Emit): void {
  if (Number.isNaN(minNs)) return;
  if (maxNs < minNs) emit(maxNs, max);
  emit(minNs, min);
  if (maxNs > minNs || (maxNs === minNs && max > min)) emit(maxNs, max);
}

/** One path of a JSON channel: a min/max pyramid of its numbers, and the changes of its text or booleans. */
export class Signal {
  readonly keys: string[];
  /** The channel's frames from `start` up to `end` have been added. */
  private readonly reach: Record<'start' | 'end' | 'plotNs' | 'stampNs' | 'firstLevel', number>;
  private readonly tables: Tables;
  private readonly levels: {
    samples: number;
    filling: Extremes;
    buckets: Table<'minNs' | 'min' | 'maxNs' | 'max'>;
  }[];
  /** Its time is the number of the frame. */
  private readonly states: History<string, 'plotNs'>;
  private label: string;
  /** Samples that are stamped before an earlier one. They stay out of the pyramid, which is in order. */
  private readonly strays: Table<'index' | 'plotNs' | 'value' | 'reachedNs'>;

  constructor(tables: Tables, keys: string[], start: number) {
    [this.tables, this.keys] = [tables, keys];
    this.reach = tables.numbers('reach', {
      start,
      end: start,
      plotNs: -Infinity,
      stampNs: -Infinity,
      firstLevel: 0,
    });
    this.levels = LEVEL_SAMPLES.slice(this.reach.firstLevel).map((samples) => ({
      samples,
      filling: tables.numbers(`filling${samples}`, new Extremes()),
      buckets: tables.table(`buckets${samples}`, 'minNs', 'min', 'maxNs', 'max'),
    }));
    this.states = tables.jsonHistory('states', Label, 'plotNs');
    this.label = this.states.at() ?? '';
    this.strays = tables.table('strays', 'index', 'plotNs', 'value', 'reachedNs');
  }

  get start(): number {
    return this.reach.start;
  }

  get end(): number {
    return this.reach.end;
  }

  /** A frame whose `plotNs` is NaN is only counted. */
  add(plotNs: number, value: unknown, stampNs = plotNs): void {
    const { reach, levels } = this;
    if (plotNs < reach.plotNs && stampNs < reach.stampNs)
      this.strays.append({ index: reach.end, plotNs, value: numberOf(value), reachedNs: reach.plotNs });
    else if (!Number.isNaN(plotNs)) this.addInOrder(plotNs, value, stampNs);

    const added = ++reach.end - reach.start;
    for (let number = 0, level; (level = levels[number]) && added % level.samples === 0; number++) {
      const above = levels[number + 1]?.filling;
      emitExtremes(level.filling, (atNs, extreme) => above?.add(atNs, extreme));
      level.buckets.append(level.filling);
      level.filling.reset();
    }
    if ((levels[0]?.buckets.length ?? 0) < MAX_BUCKETS || levels.length === 1) return;
    this.tables.delete(`buckets${levels.shift()?.samples}`);
    reach.firstLevel += 1;
  }

  /** How far the axis had got when a frame came, if that frame is stamped earlier. */
  reachedBeforeStray(index: number): number | undefined {
    const stray = this.strays.length > 0 ? this.strays.latest('index', index) : undefined;
    return stray?.index === index ? stray.reachedNs : undefined;
  }

  /** The strays among the first `end` frames that belong in a part of the axis, in its order. */
  straysIn(fromNs: number, toNs: number, end: number): { plotNs: number; value: number }[] {
    const found = [];
    for (let row = this.strays.countUpTo('index', end - 1) - 1; row >= 0; row--) {
      const stray = this.strays.row(row);
      if (!stray || stray.reachedNs < fromNs) break;
      if (stray.plotNs >= fromNs && stray.plotNs <= toNs) found.push(stray);
    }
    return found.sort((a, b) => a.plotNs - b.plotNs);
  }

  /** How many of `columns` it can fill from so many frames: fewer, where the level that they need is gone. */
  columnsFor(frames: number, columns: number): number {
    const buckets = Math.floor(frames / (this.levels[0]?.samples ?? 1));
    return frames > MAX_RAW_SAMPLES ? Math.max(1, Math.min(columns, buckets)) : columns;
  }

  /** Emits frames `[from, to)` from the coarsest buckets that still give each column its own. */
  sample(
    from: number,
    to: number,
    columns: number,
    emitRaw: (from: number, to: number, emit: Emit) => void,
    emit: Emit,
  ): void {
    const usable = this.levels.filter(({ samples }) => samples <= (to - from) / columns).reverse();
    const finest = usable.at(-1)?.samples ?? Infinity;
    for (let index = from; index < to;) {
      const offset = index - this.reach.start;
      const level = usable.find(({ samples }) => offset % samples === 0 && index + samples <= to);
      const bucket = level?.buckets.row(offset / level.samples);
      const next = level ? index + level.samples : Math.min(to, index + finest - (offset % finest));
      if (bucket) emitExtremes(bucket, emit);
      else emitRaw(index, next, emit);
      index = next;
    }
  }

  statesIn(from: number, to: number): SignalView['states'] {
    const { states } = this;
    const end = states.countUpTo(to - 1);
    const start = Math.max(0, states.countUpTo(from) - 1);
    const stride = Math.ceil((end - start) / MAX_STATES);
    return Array.from({ length: Math.ceil((end - start) / stride) || 0 }, (_, step) => {
      const row = end - 1 - step * stride;
      return { plotNs: states.index.get(row, 'plotNs'), label: states.get(row) ?? '' };
    }).reverse();
  }

  private addInOrder(plotNs: number, value: unknown, stampNs: number): void {
    this.reach.plotNs = Math.max(this.reach.plotNs, plotNs);
    this.reach.stampNs = stampNs;
    const label = labelOf(value);
    if (label !== this.label) this.states.append(this.end, (this.label = label), { plotNs });
    this.levels[0]?.filling.add(plotNs, numberOf(value));
  }
}

export const labelOf = (value: unknown): string =>
  typeof value === 'string' || typeof value === 'boolean' ? String(value).slice(0, MAX_LABEL_CHARACTERS) : '';

export const numberOf = (value: unknown): number =>
  typeof value === 'number' && Number.isFinite(value) ? value : NaN;
