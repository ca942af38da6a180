import { channelOfTopic } from '#shared/model/topics.ts';
import type { Problem } from '#shared/base/problem.ts';
import type { StudioRecord } from '#shared/data/records.ts';
import { ChunkReader } from './chunk-reader.ts';
import { decodeRecord, type Encoding, type RawRecord } from './entry-codec.ts';
import { Epoch } from './mcap-layout.ts';
import type { RecordingHeader } from './recording-header.ts';
import { SegmentRun, type Destination } from './segment-run.ts';
import { SegmentSet } from './segment-set.ts';
import { Track, type TrackContext } from './track.ts';

/** One source's records, in MCAP. A chunk holds one topic, so reading a signal never reads a point cloud. */
export class Store {
  readonly header: RecordingHeader;
  readonly segments = new SegmentSet();
  /** Whether there is time to compress the chunks that are written next. */
  mayCompress = false;
  readonly #run: SegmentRun | undefined;
  readonly #context: TrackContext;
  readonly #tracks = new Map<string, Track>();

  /** Without a destination it only reads, from segments that are added to it. */
  constructor(header: RecordingHeader, destination?: Destination) {
    this.header = header;
    const run = (this.#run = destination && new SegmentRun(destination, header, this.segments));
    const epoch = new Epoch(header.epochNs);
    this.#context = {
      segments: this.segments,
      epoch,
      reader: new ChunkReader(this.segments, epoch),
      write: (channel, chunk) => {
        if (!run) throw new Error('This recording is open for reading only');
        return run.write(channel, chunk, this.mayCompress);
      },
    };
  }

  get problem(): Problem | undefined {
    return this.#run?.problem;
  }

  get isSegmentFull(): boolean {
    return this.#run?.isFull ?? false;
  }

  /** Rises whenever old records are dropped. */
  get generation(): number {
    return this.segments.oldestNumber;
  }

  get tracks(): Track[] {
    return [...this.#tracks.values()];
  }

  /** The tracks that hold frames, each with its channel. */
  get channels(): { channel: string; track: Track }[] {
    return this.tracks.flatMap((track) => {
      const channel = channelOfTopic(track.topic);
      return channel === undefined ? [] : [{ channel, track }];
    });
  }

  track(topic: string): Track | undefined {
    return this.#tracks.get(topic);
  }

  openTrack(topic: string, encoding: Encoding): Track {
    let track = this.#tracks.get(topic);
    if (!track)
      this.#tracks.set(topic, (track = new Track(this.#context, this.#tracks.size, topic, encoding)));
    return track;
  }

  append({ topic, encoding, timeNs, bytes }: RawRecord): void {
    this.openTrack(topic, encoding).append(timeNs, bytes);
  }

  /** The record at exactly this time, with its topic. */
  find(timeNs: number): { topic: string; record: StudioRecord } | undefined {
    const raw = this.findRaw(timeNs);
    return raw && { topic: raw.topic, record: decodeRecord(raw) };
  }

  findRaw(timeNs: number): RawRecord | undefined {
    for (const track of this.#tracks.values()) {
      const count = track.countUpTo(timeNs);
      if (track.timeAt(count - 1) === timeNs) return [...track.readRaw(count - 1, count)][0];
    }
    return this.segments.findCarried((carried) => carried.timeNs === timeNs);
  }

  /** A topic's newest record at a time, even if its own segment has been dropped. */
  latestRaw(topic: string, atNs: number): RawRecord | undefined {
    const track = this.#tracks.get(topic);
    const count = track?.countUpTo(atNs) ?? 0;
    const [held] = track?.readRaw(count - 1, count) ?? [];
    return held ?? this.segments.findCarried((carried) => carried.topic === topic && carried.timeNs <= atNs);
  }

  /** Ends the segment. Records from `fromNs` on go into the next, after copies of `context`. */
  rotate(fromNs: number, context: RawRecord[]): void {
    this.#run?.rotate(
      fromNs,
      context.map((record) => ({ record, channel: this.openTrack(record.topic, record.encoding).channel })),
    );
  }

  /** Adds to the context of the segment being written. */
  carry(context: RawRecord[]): void {
    for (const record of context)
      this.#run?.carry(this.openTrack(record.topic, record.encoding).channel, record);
  }

  flush(): void {
    for (const track of this.#tracks.values()) track.flush();
    this.#run?.sync();
  }

  close(): void {
    this.flush();
    this.#run?.finish();
    this.segments.close();
  }
}

/** Merges runs of records that are each in order. */
export function* mergeByTime<Item extends { timeNs: number }>(runs: Iterator<Item>[]): Generator<Item> {
  const heads = runs.flatMap((run) => {
    const first = run.next();
    return first.done ? [] : [{ run, item: first.value }];
  });
  while (heads.length > 0) {
    const head = heads.reduce((earliest, other) =>
      other.item.timeNs < earliest.item.timeNs ? other : earliest,
    );
    yield head.item;
    const next = head.run.next();
    if (next.done) heads.splice(heads.indexOf(head), 1);
    else head.item = next.value;
  }
}

/** The records of several tracks after one time and up to another, in order of arrival. */
export const mergeRaw = (tracks: Track[], afterNs: number, toNs: number): Generator<RawRecord> =>
  mergeByTime(tracks.map((track) => track.readRaw(track.countUpTo(afterNs), track.countUpTo(toNs))));

export function* mergeTracks(
  tracks: Track[],
  afterNs: number,
  toNs: number,
): Generator<{ topic: string; record: StudioRecord }> {
  for (const raw of mergeRaw(tracks, afterNs, toNs)) yield { topic: raw.topic, record: decodeRecord(raw) };
}
