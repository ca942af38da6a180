import Type, { type Static } from 'typebox';
import { pointerKeys, toPointer, valueAt } from '#shared/base/json.ts';
import { hasKind, tryDecodeValues } from '#shared/codecs/registry.ts';
import type { Fold } from '#shared/model/fold.ts';
import { channelOfTopic } from '#shared/model/topics.ts';
import { numberPaths } from '#shared/base/number-paths.ts';
import type { Tables } from '#shared/tables/tables.ts';
import { Signal } from './signal.ts';
import type { Store } from './store.ts';
import type { Track } from './track.ts';

/** A larger payload is a document, such as a scene graph, and comes seldom enough to be read when it is plotted. */
const LARGEST_PAYLOAD_BYTES = 4096;
const MAX_CHOSEN_PER_CHANNEL = 64;
const MAX_SIGNALS = 512;
/** In another program's file, each sample may lie in a chunk of its own. */
const SAMPLES_PER_CHECK = 8;

const Listing = Type.Object({
  surveyedTopics: Type.Array(Type.String()),
  /** Each has the tables that are named by its id. The least recently plotted come first. */
  signals: Type.Array(Type.Object({ id: Type.Integer(), topic: Type.String(), path: Type.String() })),
  nextId: Type.Integer(),
});

interface Summarized {
  store: Store;
  fold: Fold;
  endNs: number;
  borrow: (sha256: string) => Uint8Array | undefined;
}

/** A track's frames in `[from, to)`, each parsed and with its place on the plot axis. A delta has no place. */
export function* samplesOf({ fold, borrow }: Summarized, track: Track, from: number, to: number) {
  const channel = channelOfTopic(track.topic) ?? '';
  for (const record of track.read(from, to)) {
    if (record.kind !== 'frame') {
      yield { plotNs: record.timeNs, stampNs: record.timeNs, json: undefined };
      continue;
    }
    const { timeNs, frame, sha256 } = record;
    const payload = sha256 === undefined ? frame.payload : borrow(sha256);
    const stampNs = frame.ts_mono_ns;
    const plotNs = fold.sessions.at(timeNs)?.clock.plotNs(timeNs, stampNs) ?? timeNs;
    if (fold.isDelta(channel, record)) yield { plotNs: NaN, stampNs, json: undefined };
    else
      yield { plotNs, stampNs, json: payload && tryDecodeValues(fold.channelAt(channel, timeNs), payload) };
  }
}

/** Adds a track's newer frames to some of its signals, parsing each once. Returns whether it got to the end in time. */
export function extendSignals(
  source: Summarized,
  track: Track,
  signals: Signal[],
  hasTime: () => boolean,
  end = track.countUpTo(source.endNs),
): boolean {
  let index = Math.min(...signals.map(({ end }) => end));
  for (const { plotNs, stampNs, json } of samplesOf(source, track, index, end)) {
    for (const signal of signals)
      if (signal.end === index) signal.add(plotNs, valueAt(json, signal.keys), stampNs);
    if (++index % SAMPLES_PER_CHECK === 0 && !hasTime()) return false;
  }
  return true;
}

/** The signals of a source: those that have been plotted, and the numbers in each JSON channel's first payload. */
export class SignalSummaries {
  readonly tables: Tables;
  private readonly listing: Static<typeof Listing>;
  private readonly opened = new Map<number, Signal>();

  constructor(tables: Tables) {
    this.tables = tables;
    this.listing = tables.json('listing', Listing, { surveyedTopics: [], signals: [], nextId: 0 });
  }

  find(track: Track, path: string): Signal {
    const [{ topic, firstIndex }, { signals }] = [track, this.listing];
    const at = signals.findIndex((each) => each.path === path && each.topic === topic);
    let [entry] = at < 0 ? [] : signals.splice(at, 1);
    if (entry && this.open(entry, track).end < firstIndex) {
      this.forget(entry);
      entry = undefined;
    }
    signals.push((entry ??= { id: this.listing.nextId++, topic, path }));
    for (const oldest of signals.splice(0, signals.length - MAX_SIGNALS)) this.forget(oldest);
    return this.open(entry, track);
  }

  /** Works ahead of any plot for as long as `hasTime`. Returns whether there is no more to do. */
  catchUp(source: Summarized, hasTime: () => boolean): boolean {
    try {
      return this.extendAll(source, hasTime);
    } catch {
      return true; // The file cannot be read back. A plot of it meets the same failure, and shows it.
    }
  }

  private open({ id, path }: { id: number; path: string }, { firstIndex }: Track): Signal {
    let signal = this.opened.get(id);
    if (!signal)
      this.opened.set(
        id,
        (signal = new Signal(this.tables.group(String(id)), pointerKeys(path), firstIndex)),
      );
    return signal;
  }

  private forget({ id }: { id: number }): void {
    this.opened.delete(id);
    this.tables.delete(String(id));
  }

  private extendAll(source: Summarized, hasTime: () => boolean): boolean {
    const surveyed = new Set(this.listing.surveyedTopics);
    return source.store.channels.every(({ channel, track }) => {
      if (!surveyed.has(track.topic)) this.survey(source.fold, channel, track);
      const signals = this.listing.signals
        .filter(({ topic }) => topic === track.topic)
        .map((entry) => this.open(entry, track))
        .filter(({ end }) => end >= track.firstIndex);
      return signals.length === 0 || extendSignals(source, track, signals, hasTime);
    });
  }

  private survey(fold: Fold, channel: string, track: Track): void {
    this.listing.surveyedTopics.push(track.topic);
    const declared = fold.channelAt(channel);
    if (!hasKind(declared, 'values')) return;
    const first = track.at(track.firstIndex);
    if (first?.kind !== 'frame' || first.frame.payload.length > LARGEST_PAYLOAD_BYTES) return;
    const room = Math.min(MAX_CHOSEN_PER_CHANNEL, MAX_SIGNALS - this.listing.signals.length);
    for (const keys of numberPaths(tryDecodeValues(declared, first.frame.payload)).slice(0, room))
      this.find(track, toPointer(keys));
  }
}
