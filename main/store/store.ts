import { LRUCache } from 'lru-cache';
import type { Problem } from '#shared/problem.ts';
import type { StudioRecord } from '#shared/records.ts';
import type { Encoding } from './entry-codec.ts';
import { SegmentRun, type Destination } from './segment-run.ts';
import { Track, type ChunkIndex, type TrackContext } from './track.ts';

const INDEX_CACHE_BYTES = 8 * 1024 * 1024;

/** One source's records, in MCAP. A chunk holds one topic, so reading a signal never reads a point cloud. */
export class Store {
  readonly #context: TrackContext;
  readonly #tracks = new Map<string, Track>();

  /** `epochNs` is the wall time of the source's time 0. */
  constructor(destination: Destination, epochNs: bigint) {
    const indexCache = new LRUCache<string, ChunkIndex>({
      maxSize: INDEX_CACHE_BYTES,
      sizeCalculation: ({ timesNs }) => 400 + 12 * timesNs.length,
    });
    this.#context = { segments: new SegmentRun(destination, epochNs), epochNs, indexCache };
  }

  get problem(): Problem | undefined {
    return this.#context.segments.problem;
  }

  /** Rises whenever old records are dropped. */
  get generation(): number {
    return this.#context.segments.oldestNumber;
  }

  get tracks(): Track[] {
    return [...this.#tracks.values()];
  }

  track(topic: string): Track | undefined {
    return this.#tracks.get(topic);
  }

  append(topic: string, encoding: Encoding, timeNs: number, data: Uint8Array): void {
    let track = this.#tracks.get(topic);
    if (!track)
      this.#tracks.set(topic, (track = new Track(this.#context, this.#tracks.size, topic, encoding)));
    track.append(timeNs, data);
  }

  /** The record at exactly this time, with its topic. */
  find(timeNs: number): { topic: string; record: StudioRecord } | undefined {
    for (const track of this.#tracks.values()) {
      const index = track.countUpTo(timeNs) - 1;
      const record = track.timeAt(index) === timeNs && track.at(index);
      if (record) return { topic: track.topic, record };
    }
    return undefined;
  }

  flush(): void {
    for (const track of this.#tracks.values()) track.flush();
  }

  close(): void {
    this.flush();
    this.#context.segments.close();
  }
}

/** The records of several tracks after a time, in order of arrival. */
export function* mergeTracks(
  tracks: Track[],
  afterNs: number,
): Generator<{ topic: string; record: StudioRecord }> {
  const heads = tracks.map((track) => {
    const index = track.countUpTo(afterNs);
    return { track, index, timeNs: track.timeAt(index) ?? Infinity };
  });
  while (heads.length > 0) {
    const head = heads.reduce((earliest, other) => (other.timeNs < earliest.timeNs ? other : earliest));
    const record = head.track.at(head.index++);
    if (!record) return;
    head.timeNs = head.track.timeAt(head.index) ?? Infinity;
    yield { topic: head.track.topic, record };
  }
}
