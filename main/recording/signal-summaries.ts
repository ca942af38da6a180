import { pointerKeys, toPointer, valueAt } from '#shared/base/json.ts';
import { hasKind, tryDecodeValues } from '#shared/codecs/registry.ts';
import type { Fold } from '#shared/model/fold.ts';
import { channelOfTopic } from '#shared/model/topics.ts';
import { numberPaths } from '#shared/base/number-paths.ts';
import { Signal } from './signal.ts';
import type { Store } from './store.ts';
import type { Track } from './track.ts';

/** A larger payload is a document, such as a scene graph, and comes seldom enough to be read when it is plotted. */
const LARGEST_PAYLOAD_BYTES = 4096;
const MAX_CHOSEN_PER_CHANNEL = 64;
const MAX_SIGNALS = 512;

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
    if (record.kind !== 'frame') continue;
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
): boolean {
  let index = Math.min(...signals.map(({ end }) => end));
  for (const { plotNs, stampNs, json } of samplesOf(source, track, index, track.countUpTo(source.endNs))) {
    for (const signal of signals)
      if (signal.end === index) signal.add(plotNs, valueAt(json, signal.keys), stampNs);
    if (++index % 256 === 0 && !hasTime()) return false;
  }
  return true;
}

/** The signals of a source: those that have been plotted, and the numbers in each JSON channel's first payload. */
export class SignalSummaries {
  /** The least recently plotted come first. */
  private readonly signals = new Map<string, { topic: string; signal: Signal }>();
  private readonly surveyedTopics = new Set<string>();

  find({ topic, firstIndex }: Track, path: string): Signal {
    const key = JSON.stringify([topic, path]);
    const held = this.signals.get(key)?.signal;
    const signal = held && held.end >= firstIndex ? held : new Signal(pointerKeys(path), firstIndex);
    this.signals.delete(key);
    this.signals.set(key, { topic, signal });
    const [oldest] = this.signals.keys();
    if (this.signals.size > MAX_SIGNALS && oldest) this.signals.delete(oldest);
    return signal;
  }

  /** Works ahead of any plot for as long as `hasTime`. Returns whether there is no more to do. */
  catchUp(source: Summarized, hasTime: () => boolean): boolean {
    try {
      return this.extendAll(source, hasTime);
    } catch {
      return true; // The file cannot be read back. A plot of it meets the same failure, and shows it.
    }
  }

  private extendAll(source: Summarized, hasTime: () => boolean): boolean {
    return source.store.channels.every(({ channel, track }) => {
      if (!this.surveyedTopics.has(track.topic)) this.survey(source.fold, channel, track);
      const signals = [...this.signals.values()]
        .filter(({ topic, signal }) => topic === track.topic && signal.end >= track.firstIndex)
        .map(({ signal }) => signal);
      return signals.length === 0 || extendSignals(source, track, signals, hasTime);
    });
  }

  private survey(fold: Fold, channel: string, track: Track): void {
    this.surveyedTopics.add(track.topic);
    const declared = fold.channelAt(channel);
    if (!hasKind(declared, 'values')) return;
    const first = track.at(track.firstIndex);
    if (first?.kind !== 'frame' || first.frame.payload.length > LARGEST_PAYLOAD_BYTES) return;
    const room = Math.min(MAX_CHOSEN_PER_CHANNEL, MAX_SIGNALS - this.signals.size);
    for (const keys of numberPaths(tryDecodeValues(declared, first.frame.payload)).slice(0, room))
      this.find(track, toPointer(keys));
  }
}
