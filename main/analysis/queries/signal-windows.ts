import { LRUCache } from 'lru-cache';
import { pointerKeys } from '#shared/base/json.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { Signal } from '../../recording/signal.ts';
import type { Source } from '../../recording/source.ts';
import type { Track } from '../../recording/track.ts';

const MAX_SIGNALS = 256;

/**
 * Summaries that begin where a plot does. To summarize a topic of another program's file from its start is to
 * unpack all of that file, which a plot of a few seconds should not wait for.
 */
export class SignalWindows {
  readonly #source: Source;
  readonly #signals = new LRUCache<string, { start: number; signal: Signal }[]>({ max: MAX_SIGNALS });

  constructor(source: Source) {
    this.#source = source;
  }

  /** A summary that can be extended over the range. Each signal keeps the one from its start, and the last other one. */
  find(track: Track, path: string, { fromNs, toNs }: TimeRange): Signal {
    const key = `${track.topic}\n${path}`;
    const held = this.#signals.get(key) ?? [];
    const from = Math.max(0, track.countUpTo(fromNs - 1) - 1);
    // It begins a little early, so that a step back does not begin another.
    const start = Math.min(from, track.countUpTo(fromNs - (toNs - fromNs) / 4));
    const found = held.find((each) => each.start <= from && each.signal.end >= start);
    if (found) return found.signal;
    const signal = new Signal(this.#source.cacheTables(), pointerKeys(path), start);
    this.#signals.set(key, [...held.filter((each) => each.start === 0), { start, signal }]);
    return signal;
  }
}
