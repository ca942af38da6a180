import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { channelTopic } from '#shared/model/topics.ts';
import { TransformIndex } from '#shared/model/transform-index.ts';
import type { Source } from './source.ts';
import type { Track } from './track.ts';

/** What is sent once is sent first, and what moves was sent a moment ago. */
const STAND_IN = { first: 32, recent: 64, recentNs: 5e8 };

/**
 * Indexes a channel of transforms or figures that the fold could not: one of another program's file, or one whose
 * payloads are borrowed. It reads as far as it is asked about, a slice of time at a call.
 */
export class LazyIndex {
  readonly #source: Source;
  readonly #track: Track | undefined;
  readonly #whole: TransformIndex;
  #indexed: number;
  #standIn: { key: string; index: TransformIndex } | undefined;

  constructor(source: Source, channel: Channel, afterNs = -1) {
    this.#source = source;
    this.#track = source.store.track(channelTopic(channel.id));
    this.#whole = new TransformIndex(source.cacheTables(), channel);
    this.#indexed = this.#track?.countUpTo(afterNs) ?? 0;
  }

  /** Until it `isComplete`, the index has only what was read so far and the messages just before `atNs`. */
  upTo(atNs: number, hasTime: () => boolean): { index: TransformIndex; isComplete: boolean } {
    const [track, index] = [this.#track, this.#whole];
    const end = track?.countUpTo(atNs) ?? 0;
    const first = track?.firstIndex ?? 0;
    this.#indexed = Math.max(this.#indexed, first);
    while (this.#indexed < end && hasTime()) this.#add(index, this.#indexed++);
    if (!track || this.#indexed >= end) return { index, isComplete: true };

    const recent = Math.min(
      end - 1,
      Math.max(track.countUpTo(atNs - STAND_IN.recentNs), end - STAND_IN.recent),
    );
    // Unless they are few, the first messages are those of the first moment.
    const firstEnd =
      end <= STAND_IN.first ? end : track.countUpTo((track.timeAt(first) ?? 0) + STAND_IN.recentNs / 5);
    const opening = Math.min(recent, firstEnd, first + STAND_IN.first);
    const key = `${recent} ${end}`;
    if (this.#standIn?.key !== key) {
      this.#standIn = { key, index: new TransformIndex(this.#source.cacheTables(), index.channel) };
      for (let at = first; at < opening; at++) this.#add(this.#standIn.index, at);
      // The messages between are not known to hold what those around them do.
      if (opening < recent) this.#standIn.index.add((track.timeAt(recent) ?? 0) - 0.5, undefined);
      for (let at = recent; at < end; at++) this.#add(this.#standIn.index, at);
    }
    return { index: this.#standIn.index, isComplete: opening === recent };
  }

  #add(index: TransformIndex, at: number): void {
    const record = this.#track?.at(at);
    if (!record) return;
    const { frame, sha256 } = record.kind === 'frame' ? record : {};
    index.add(record.timeNs, sha256 === undefined ? frame?.payload : this.#source.borrow(sha256));
  }
}
