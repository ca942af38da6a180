import { LRUCache } from 'lru-cache';
import type { QueryArgs, QueryResult, SignalRef, SignalView } from '#shared/api/queries.ts';
import { pointerKeys, valueAt } from '#shared/json.ts';
import { countAtMost } from '#shared/model/table.ts';
import { channelTopic } from '#shared/model/topics.ts';
import { tryDecodeJson } from '#shared/payloads/json.ts';
import type { Track } from '../track.ts';
import type { Source } from '../source.ts';
import { startTimeSlice } from '../time-slice.ts';
import { viewFrame } from './frames.ts';
import { columnThinner, numberOf, Signal } from './signal.ts';

const BLOCK_SAMPLES = 1024;
const CACHED_BLOCKS = 1024; // 16 MiB
const CACHED_SIGNALS = 256;
const NO_SAMPLES: SignalView = { plotNs: new Float64Array(), values: new Float64Array(), states: [] };

interface Plotted extends SignalRef {
  keys: string[];
  track: Track;
  signal: Signal;
}

/** Raw samples of one signal; those before `end` are filled. */
interface Block {
  plotNs: Float64Array;
  values: Float64Array;
  end: number;
}

/** Answers plot queries. A signal is read from the store when first asked for, and kept up from then on. */
export class Signals {
  readonly #data: Source;
  readonly #plotted = new LRUCache<string, Plotted>({ max: CACHED_SIGNALS });
  readonly #blocks = new LRUCache<string, Block>({ max: CACHED_BLOCKS });

  constructor(data: Source) {
    this.#data = data;
  }

  query(
    { signals, spanNs, toNs: askedToNs, columns }: QueryArgs<'signals'>,
    atNs: number,
  ): QueryResult<'signals'> {
    const { plotNs, session } = this.#data.fold.momentAt(atNs);
    const toNs = askedToNs ?? Math.max(plotNs, spanNs);
    const fromNs = toNs - spanNs;
    const plotted = signals.map((ref) => this.#find(ref));
    const isComplete = this.#catchUp(plotted.filter((found) => found !== undefined));
    const views = plotted.map((found) => {
      if (!found) return NO_SAMPLES;
      const rateHz = session?.channels.find(({ channel }) => channel === found.channel)?.rate_hz;
      const gapNs = Math.max(rateHz ? 5e9 / rateHz : 0, (4 * spanNs) / columns, 5e8);
      return this.#view(found, atNs, { fromNs, toNs, columns, gapNs });
    });
    return { fromNs, toNs, cursorNs: plotNs, signals: views, isComplete };
  }

  #find({ channel, path }: SignalRef): Plotted | undefined {
    const key = channel + path;
    const track = this.#data.store.track(channelTopic(channel));
    if (track && !this.#plotted.has(key)) {
      this.#plotted.set(key, {
        channel,
        path,
        keys: pointerKeys(path),
        track,
        signal: new Signal(track.firstIndex),
      });
    }
    return this.#plotted.get(key);
  }

  /** Parses each new frame once for all of its channel's signals. */
  #catchUp(all: Plotted[]): boolean {
    const hasTime = startTimeSlice();
    for (const track of new Set(all.map((plotted) => plotted.track))) {
      const group = all.filter((plotted) => plotted.track === track);
      for (const plotted of group)
        if (plotted.signal.end < track.firstIndex) plotted.signal = new Signal(track.firstIndex);
      let index = Math.min(...group.map(({ signal }) => signal.end));
      for (const { plotNs, json } of this.#samples(track, index, track.countUpTo(this.#data.endNs))) {
        for (const { signal, keys } of group)
          if (signal.end === index) signal.add(plotNs, valueAt(json, keys));
        if (++index % 256 === 0 && !hasTime()) return false;
      }
    }
    return true;
  }

  #view(
    plotted: Plotted,
    atNs: number,
    range: Record<'fromNs' | 'toNs' | 'columns' | 'gapNs', number>,
  ): SignalView {
    const { channel, track, signal } = plotted;
    const viewAt = (index: number) => viewFrame(this.#data, channel, track.at(index));
    const first = Math.max(signal.start, track.firstIndex);
    const end = Math.max(first, Math.min(signal.end, track.countUpTo(atNs)));
    const countUpTo = (plotNs: number) =>
      first + countAtMost(end - first, (index) => viewAt(first + index)?.plotNs ?? 0, plotNs);
    // One sample past each edge lets the line reach it.
    const from = Math.max(first, countUpTo(range.fromNs) - 1);
    const to = Math.min(end, countUpTo(range.toNs) + 1);

    const thinner = columnThinner((range.toNs - range.fromNs) / range.columns, range.gapNs);
    let reachedNs = -Infinity;
    const emitRaw = (start: number, stop: number, emit: typeof thinner.add) => {
      for (let index = start; index < stop;) {
        const block = this.#block(plotted, index, stop);
        do emit(block.plotNs[index % BLOCK_SAMPLES] ?? NaN, block.values[index % BLOCK_SAMPLES] ?? NaN);
        while (++index < stop && index % BLOCK_SAMPLES > 0);
      }
    };
    // A corrected clock offset can put a sample slightly before the one it follows.
    signal.sample(from, to, range.columns, emitRaw, (plotNs, value) =>
      thinner.add((reachedNs = Math.max(reachedNs, plotNs)), value),
    );

    const last = viewAt(to - 1);
    const newest = last && {
      channel,
      sessionId: last.sessionId,
      ts_mono_ns: last.ts_mono_ns,
      captureNs: last.captureNs,
    };
    return { ...thinner.finish(), states: signal.statesIn(from, to), newest };
  }

  /** The block that holds sample `index`, filled at least up to `stop` or its end. */
  #block({ channel, path, keys, track }: Plotted, index: number, stop: number): Block {
    const start = index - (index % BLOCK_SAMPLES);
    const key = `${start}/${channel}${path}`;
    const block = this.#blocks.get(key) ?? {
      plotNs: new Float64Array(BLOCK_SAMPLES),
      values: new Float64Array(BLOCK_SAMPLES),
      end: start,
    };
    this.#blocks.set(key, block);
    block.end = Math.max(block.end, track.firstIndex);
    for (const { plotNs, json } of this.#samples(track, block.end, Math.min(stop, start + BLOCK_SAMPLES))) {
      block.plotNs[block.end - start] = plotNs;
      block.values[block.end++ - start] = numberOf(valueAt(json, keys));
    }
    return block;
  }

  *#samples(track: Track, from: number, to: number): Generator<{ plotNs: number; json: unknown }> {
    for (const record of track.read(from, to)) {
      const view = viewFrame(this.#data, track.topic, record);
      if (view) yield { plotNs: view.plotNs, json: tryDecodeJson(view.frame.payload) };
    }
  }
}
