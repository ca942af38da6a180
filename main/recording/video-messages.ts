import type { Frame } from '#shared/awp/frames.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { LIMITS } from '#shared/base/limits.ts';
import { messageOf } from '#shared/base/problem.ts';
import type { ParameterSet, VideoHold, VideoUnit } from '#shared/codecs/kinds/video.ts';
import { decoderOf } from '#shared/codecs/registry.ts';
import { LOST } from '#shared/codecs/video/group.ts';
import { mergeSets, readVideoFormat } from '#shared/codecs/video/units.ts';
import { decodeRecord, type RawRecord } from './entry-codec.ts';
import type { Store } from './store.ts';
import type { Track } from './track.ts';

/** An encoder that sends its parameter sets once sends them among so many of its first messages. */
const OPENING_MESSAGES = 64;

const HASH_ONLY: VideoHold = { cause: 'lost', detail: 'Only the hash of a frame was logged.' };

export interface VideoSource {
  store: Store;
  borrow?: (sha256: string) => Uint8Array | undefined;
}

export type VideoMessage =
  | { timeNs: number; frame: Frame; unit: VideoUnit }
  | { unit?: undefined; hold: VideoHold };

function isEnough(sets: ParameterSet[], key: VideoUnit): boolean {
  try {
    return readVideoFormat(sets, key) !== undefined;
  } catch {
    // Its group says what is wrong with them.
    return true;
  }
}

/**
 * The messages of a video channel by their index in its track. Before the oldest that is held come the copies that
 * its segment carries. It is good until a segment is dropped.
 */
export class VideoMessages {
  readonly first: number;
  readonly #source: VideoSource;
  readonly #track: Track;
  readonly #channel: Channel;
  readonly #carried: RawRecord[];
  /** The messages that hold the sets in force from `from` to `to`, newest first. */
  #knownSets = { from: 0, to: -1, holders: [] as number[] };

  constructor(source: VideoSource, track: Track, channel: Channel) {
    [this.#source, this.#track, this.#channel] = [source, track, channel];
    const heldNs = track.timeAt(track.firstIndex) ?? Infinity;
    this.#carried = source.store.segments
      .allCarried(({ topic, timeNs }) => topic === track.topic && timeNs < heldNs)
      .sort((a, b) => a.timeNs - b.timeNs);
    this.first = track.firstIndex - this.#carried.length;
  }

  get end(): number {
    return this.#track.length;
  }

  /** The newest message at a time. It is below `first` if there is none. */
  indexAt(atNs: number): number {
    const count = this.#track.countUpTo(atNs);
    return count > this.#track.firstIndex
      ? count - 1
      : this.first + this.#carried.findLastIndex(({ timeNs }) => timeNs <= atNs);
  }

  raw(index: number): RawRecord | undefined {
    if (index < this.#track.firstIndex) return this.#carried[index - this.first];
    const [raw] = this.#track.readRaw(index, index + 1);
    return raw;
  }

  /** Its bytes are valid until the next append. */
  read(index: number): VideoMessage {
    const raw = this.raw(index);
    const record = raw && decodeRecord(raw);
    if (record?.kind !== 'frame' || record.undelivered) return { hold: LOST };
    const { timeNs, frame, sha256 } = record;
    const payload = sha256 === undefined ? frame.payload : this.#source.borrow?.(sha256);
    if (!payload) return { hold: HASH_ONLY };
    try {
      return { timeNs, frame, unit: decoderOf(this.#channel, 'video')(payload) };
    } catch (error) {
      return { hold: { cause: 'undecodable', detail: messageOf(error) } };
    }
  }

  /** The parameter sets that a keyframe needs and lacks, with the messages that hold them. */
  setsFor(keyIndex: number, key: VideoUnit): { sets: ParameterSet[]; holders: number[] } {
    const holders: number[] = [];
    let sets = mergeSets([], key.parameterSets);
    if (isEnough(sets, key)) return { sets: [], holders };
    const searched = { from: keyIndex };
    for (const index of this.#mayHoldSets(keyIndex - 1, searched)) {
      const { unit } = this.read(index);
      const merged = unit?.codec === key.codec ? mergeSets(unit.parameterSets, sets) : sets;
      if (merged.length === sets.length) continue;
      sets = mergeSets([], merged);
      holders.push(index);
      if (isEnough(sets, key)) break;
    }
    const inForce = key.parameterSets.length > 0 ? [keyIndex, ...holders] : holders;
    this.#knownSets = {
      from: Math.max(searched.from, inForce[0] ?? this.first),
      to: keyIndex,
      holders: inForce,
    };
    return { sets, holders };
  }

  /** Newest first: as far back as a group may be long, and then the first of the track. `searched` follows the first part. */
  *#mayHoldSets(last: number, searched: { from: number }): Generator<number> {
    const known = this.#knownSets;
    let index = last;
    for (; index >= Math.max(this.first, last - LIMITS.videoGroupFrames); index--) {
      if (index >= known.from && index <= known.to) {
        searched.from = known.from;
        yield* known.holders;
        return;
      }
      yield (searched.from = index);
    }
    for (index = Math.min(index, this.first + OPENING_MESSAGES); index >= this.first; index--) yield index;
  }
}
