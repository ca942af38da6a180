import { LRUCache } from 'lru-cache';
import type { QueryArgs, QueryResult, SignalRef, SignalView } from '#shared/api/queries.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import { valueAt } from '#shared/base/json.ts';
import { tryDecodeValues } from '#shared/codecs/registry.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { Evaluator } from '#shared/expressions/evaluator.ts';
import { countAtMostNear } from '#shared/tables/table.ts';
import { channelTopic } from '#shared/model/topics.ts';
import { usableFrame } from '../../recording/frame-search.ts';
import { labelOf, numberOf, type Emit, type Signal } from '../../recording/signal.ts';
import { extendSignals, samplesOf } from '../../recording/signal-summaries.ts';
import type { Source } from '../../recording/source.ts';
import { startTimeSlice } from '../../system/time-slice.ts';
import type { Track } from '../../recording/track.ts';
import { columnThinner } from './column-thinner.ts';
import { DerivedLines, type DerivedLine } from './derived-lines.ts';
import { feedOf, trackOf } from './feed.ts';
import { viewFrame } from './frames.ts';
import { SignalWindows } from './signal-windows.ts';

const BLOCK_SAMPLES = 128;
const CACHED_BLOCK_BYTES = 16 * 1024 * 1024;
/** A source that is still too short to fill a plot is shown on this much of the axis. */
const LEAST_WHOLE_SPAN_NS = 1e9;
const NO_SAMPLES: SignalView = { plotNs: new Float64Array(), values: new Float64Array(), states: [] };

/** The signals of one channel in a plot. A frame is parsed once for them all. */
interface Group {
  channel: string;
  track: Track;
  paths: string[];
  signals: Signal[];
  /** Set if they are the elements of an expression, which has the channel's samples. */
  derived?: DerivedLine;
}

/** Raw samples: a row of the plot time and each signal's value. Those before `end` are filled. */
interface Block {
  rows: Float64Array;
  end: number;
}

type PlotRange = Record<'fromNs' | 'toNs' | 'columns' | 'gapNs', number>;

/** Answers plot queries. What a signal's summary still lacks is read from the store first. */
export class Signals {
  readonly #data: Source;
  readonly #blocks = new LRUCache<string, Block>({
    maxSize: CACHED_BLOCK_BYTES,
    sizeCalculation: ({ rows }, key) => 200 + key.length + rows.byteLength,
  });
  readonly #windows: SignalWindows | undefined;
  readonly #derived: DerivedLines;

  constructor(data: Source, evaluator = new Evaluator(feedOf(data))) {
    this.#data = data;
    this.#derived = new DerivedLines(data, evaluator);
    this.#windows = data.foreign && new SignalWindows(data);
  }

  query(
    { signals: lines, spanNs, toNs: askedToNs, columns, looksAhead }: QueryArgs<'signals'>,
    atNs: number,
  ): QueryResult<'signals'> {
    const { fold, endNs } = this.#data;
    const { plotNs, session } = fold.momentAt(atNs);
    const shownNs = looksAhead ? Math.max(atNs, endNs) : atNs;
    const rightNs = askedToNs ?? Math.max(plotNs, spanNs ?? 0);
    const [fromNs, toNs] = spanNs === undefined ? this.#wholeAxis(shownNs) : [rightNs - spanNs, rightNs];
    const refs = lines.filter((line) => 'path' in line);
    const groups = this.#groupsOf(refs, { fromNs, toNs });
    const manifest = fold.manifests.at(atNs)?.manifest;
    const hasTime = startTimeSlice();
    let isComplete = groups.every(({ track, signals }) =>
      extendSignals(this.#data, track, signals, hasTime, this.#windows && track.countUpTo(toNs) + 1),
    );
    const viewsOf = (group: Group) => {
      const { keyframe_interval = 1, rate_hz } = (manifest && findChannel(manifest, group.channel)) ?? {};
      const rateHz = session
        ? session.channels.find(({ channel }) => channel === group.channel)?.rate_hz
        : rate_hz;
      const gapNs = Math.max(rateHz ? ((4 + keyframe_interval) * 1e9) / rateHz : 0, 5e8);
      return this.#views(group, atNs, shownNs, { fromNs, toNs, columns, gapNs });
    };
    const views = new Map(groups.map((group) => [group.channel, viewsOf(group)]));
    const derivedViews = new Map(
      [...new Set(lines.flatMap((line) => ('expression' in line ? line.expression : [])))].map((text) => {
        const standing = this.#derived.find(text, { fromNs, toNs });
        isComplete = standing.advance(hasTime) && isComplete;
        const { made: derived, mistake } = standing;
        const track = derived && trackOf(this.#data, derived.channel);
        const group = derived &&
          track && { channel: derived.channel, track, paths: [], signals: derived.signals, derived };
        return [text, { views: group ? viewsOf(group) : [], mistake }];
      }),
    );
    const signals = lines.map((line) => {
      if ('path' in line) return views.get(line.channel)?.shift() ?? NO_SAMPLES;
      const { views: elements, mistake } = derivedViews.get(line.expression) ?? {};
      return elements?.[line.element ?? 0] ?? { ...NO_SAMPLES, mistake };
    });
    return { fromNs, toNs, cursorNs: plotNs, signals, isComplete };
  }

  #wholeAxis(shownNs: number): [fromNs: number, toNs: number] {
    const { fold, fromNs: heldFromNs } = this.#data;
    const firstNs = Math.max(heldFromNs, fold.sessions.firstOpenedNs ?? 0);
    const fromNs = fold.momentAt(firstNs).plotNs;
    return [fromNs, Math.max(fromNs + LEAST_WHOLE_SPAN_NS, fold.momentAt(shownNs).plotNs)];
  }

  #groupsOf(refs: SignalRef[], range: TimeRange): Group[] {
    return [...new Set(refs.map(({ channel }) => channel))].flatMap((channel) => {
      const track = this.#data.store.track(channelTopic(channel));
      const paths = refs.filter((ref) => ref.channel === channel).map(({ path }) => path);
      return track
        ? {
            channel,
            track,
            paths,
            signals: paths.map(
              (path) => this.#windows?.find(track, path, range) ?? this.#data.summaries.find(track, path),
            ),
          }
        : [];
    });
  }

  #views(group: Group, atNs: number, shownNs: number, range: PlotRange): SignalView[] {
    const { channel, track, signals, derived } = group;
    const viewAt = (index: number) => viewFrame(this.#data, channel, track.at(index));
    const first = track.firstIndex;
    const end = Math.max(first, track.countUpTo(shownNs));
    const placeOf = (index: number) =>
      signals[0]?.reachedBeforeStray(index) ??
      viewAt(index)?.plotNs ??
      this.#data.fold.momentAt(track.timeAt(index) ?? 0).plotNs;
    // Each look may unpack a chunk. In streaming, plot time runs with the source's, which gives a close guess.
    const aheadNs = atNs - this.#data.fold.momentAt(atNs).plotNs;
    const countUpTo = (plotNs: number) =>
      first +
      countAtMostNear(
        track.countUpTo(plotNs + aheadNs) - first,
        end - first,
        (index) => placeOf(first + index),
        plotNs,
      );
    // One sample past each edge lets the line reach it.
    const wanted = Math.max(first, countUpTo(range.fromNs) - 1);
    const edge = Math.min(end, countUpTo(range.toNs) + 1);

    const arrived = viewAt(Math.min(edge, track.countUpTo(atNs)) - 1);
    const last = arrived?.isDelta
      ? viewFrame(this.#data, channel, usableFrame(this.#data, channel, 'keyframe', arrived.timeNs))
      : arrived;
    const newest = last && {
      channel,
      sessionId: last.sessionId,
      ts_mono_ns: last.ts_mono_ns,
      captureNs: last.captureNs,
    };
    const newestJson =
      last &&
      !derived &&
      tryDecodeValues(this.#data.fold.channelAt(channel, last.timeNs), last.frame.payload);

    return signals.map((signal, column) => {
      const from = Math.max(wanted, derived ? signal.start : 0);
      const to = Math.max(from, Math.min(edge, signal.end));
      const columns = signal.columnsFor(to - from, range.columns);
      const columnNs = (range.toNs - range.fromNs) / columns;
      const thinner = columnThinner(columnNs, Math.max(range.gapNs, 4 * columnNs));
      const strays = signal.straysIn(range.fromNs, range.toNs, end).reverse();
      const addStraysUpTo = (plotNs: number) => {
        for (let stray; (stray = strays.at(-1)) && stray.plotNs <= plotNs; strays.pop())
          thinner.add(stray.plotNs, stray.value);
      };
      let reachedNs = -Infinity;
      const add: Emit = (plotNs, value) => {
        // A corrected clock offset can put a sample slightly before the one it follows.
        addStraysUpTo((reachedNs = Math.max(reachedNs, plotNs)));
        thinner.add(reachedNs, value);
      };
      signal.sample(from, to, columns, (...part) => this.#emitRaw(group, column, ...part), add);
      const states = signal.statesIn(from, to);
      let newestValue = last && numberOf(valueAt(newestJson, signal.keys));
      if (derived?.hasCaughtUp) {
        // The summary lacks the samples that a late frame of another channel may still change.
        derived.visit(column, to, edge, (_, plotNs, value) => {
          add(plotNs, numberOf(value));
          if (labelOf(value) !== (states.at(-1)?.label ?? '')) states.push({ plotNs, label: labelOf(value) });
        });
        const end = last ? track.countUpTo(last.timeNs) : Math.min(edge, track.countUpTo(atNs));
        derived.visit(column, end - 1, end, (_, __, value) => (newestValue = numberOf(value)));
      }
      addStraysUpTo(Infinity);
      return { ...thinner.finish(), states, newest, newestValue };
    });
  }

  #emitRaw(group: Group, column: number, from: number, to: number, emit: Emit): void {
    const [width, signal] = [1 + group.signals.length, group.signals[column]];
    if (group.derived) {
      group.derived.visit(column, from, to, (index, plotNs, value) => {
        if (signal?.reachedBeforeStray(index) === undefined) emit(plotNs, numberOf(value));
      });
      return;
    }
    for (let index = from; index < to;) {
      const { rows } = this.#block(group, index, to);
      do {
        const at = (index % BLOCK_SAMPLES) * width;
        const plotNs = rows[at] ?? NaN;
        if (!Number.isNaN(plotNs) && signal?.reachedBeforeStray(index) === undefined)
          emit(plotNs, rows[at + 1 + column] ?? NaN);
      } while (++index < to && index % BLOCK_SAMPLES > 0);
    }
  }

  /** The block that holds sample `index`, filled at least up to `stop` or its end. */
  #block({ track, paths, signals }: Group, index: number, stop: number): Block {
    const start = index - (index % BLOCK_SAMPLES);
    const width = 1 + signals.length;
    const key = [start, track.topic, ...paths].join('\n');
    const block = this.#blocks.get(key) ?? { rows: new Float64Array(BLOCK_SAMPLES * width), end: start };
    this.#blocks.set(key, block);
    block.end = Math.max(block.end, track.firstIndex);
    const end = Math.min(stop, start + BLOCK_SAMPLES);
    for (const { plotNs, json } of samplesOf(this.#data, track, block.end, end)) {
      let at = (block.end++ - start) * width;
      block.rows[at++] = plotNs;
      for (const { keys } of signals) block.rows[at++] = numberOf(valueAt(json, keys));
    }
    return block;
  }
}
