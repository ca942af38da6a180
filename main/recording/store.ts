import type { Problem } from '#shared/base/problem.ts';
import { mergeByTime } from '#shared/data/merge.ts';
import type { StudioRecord } from '#shared/data/records.ts';
import { channelOfTopic } from '#shared/model/topics.ts';
import type { Tables } from '#shared/tables/tables.ts';
import { ChunkReader } from './chunk-reader.ts';
import { ChunkTrack, type TrackContext } from './chunk-track.ts';
import { decodeRecord, StoredEncoding, type Encoding, type RawRecord } from './entry-codec.ts';
import { Epoch } from './mcap-layout.ts';
import type { RecordingHeader } from './recording-header.ts';
import { SegmentRun, type Destination, type TablesOf } from './segment-run.ts';
import { SegmentSet } from './segment-set.ts';
import { SessionTrack } from './session-track.ts';
import type { Track } from './track.ts';

interface StoreOptions {
  /** Without one it only reads, from segments that are added to it. */
  destination: Destination | undefined;
  scratchFolder: string;
  /** The store of which it holds one session, in place of segments. */
  whole: Store | undefined;
  checksChunks: boolean;
}

/** One source's records, in MCAP. Only topics with little to write share a chunk, so reading a signal never reads a point cloud. */
export class Store {
  readonly header: RecordingHeader;
  readonly segments: SegmentSet;
  /** Whether there is time to compress the chunks that are written next. */
  mayCompress = false;
  readonly #tables: Tables;
  readonly #whole: Store | undefined;
  readonly #run: SegmentRun | undefined;
  readonly #context: TrackContext;
  readonly #tracks = new Map<string, Track>();
  readonly #chunkTracks = new Map<string, ChunkTrack>();
  #isClosed = false;

  constructor(
    header: RecordingHeader,
    tables: Tables,
    { destination, scratchFolder, whole, checksChunks }: StoreOptions,
  ) {
    [this.header, this.#tables, this.#whole] = [header, tables, whole];
    const segments = (this.segments = new SegmentSet(header.fromNs));
    const run = (this.#run = destination && new SegmentRun(destination, header, segments, scratchFolder));
    const epoch = new Epoch(header.epochNs);
    this.#context = {
      segments,
      epoch,
      reader: new ChunkReader(
        segments,
        epoch,
        checksChunks ? (reason) => tables.pages.reject(reason) : undefined,
      ),
      write: (parts) => {
        if (!run) throw new Error('This recording is open for reading only');
        return run.write(parts, this.mayCompress);
      },
    };
    for (const topic of tables.names) this.openTrack(topic);
  }

  get recordCount(): number {
    return this.tracks.reduce((sum, { length }) => sum + length, 0);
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

  /** Only a track that was saved needs no encoding. */
  openTrack(topic: string, given?: Encoding): Track {
    const [known, whole] = [this.#tracks.get(topic), this.#whole];
    if (known || !whole) return known ?? this.openChunkTrack(topic, given);
    const { tables, encoding } = this.#openTables(topic, given);
    const track = new SessionTrack(tables, topic, encoding, (timeNs) => whole.latestRaw(topic, timeNs));
    this.#tracks.set(topic, track);
    return track;
  }

  openChunkTrack(topic: string, given?: Encoding): ChunkTrack {
    let track = this.#chunkTracks.get(topic);
    if (track) return track;
    const { tables, encoding } = this.#openTables(topic, given);
    track = new ChunkTrack(tables, this.#context, this.#tracks.size, topic, encoding);
    this.#chunkTracks.set(topic, track);
    this.#tracks.set(topic, track);
    return track;
  }

  /** Takes on a track that is read from elsewhere. */
  adopt(track: Track): void {
    this.#tracks.set(track.topic, track);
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
      context.map((record) => ({
        record,
        channel: this.openChunkTrack(record.topic, record.encoding).channel,
      })),
    );
  }

  /** Adds to the context of the segment being written. */
  carry(context: RawRecord[]): void {
    for (const record of context)
      this.#run?.carry(this.openChunkTrack(record.topic, record.encoding).channel, record);
  }

  /** For saved tables: whether every chunk is as they say. What is unpacked for this is kept for its readers. */
  hasSoundChunks(): boolean {
    try {
      for (const track of this.#chunkTracks.values()) track.readChunks();
      return true;
    } catch {
      return false; // A full reading says what is wrong.
    }
  }

  flush(): void {
    ChunkTrack.flush(this.#chunkTracks.values());
    this.#run?.sync();
  }

  close(tablesOf?: TablesOf): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.flush();
    this.#run?.finish(tablesOf);
    this.segments.close();
  }

  #openTables(topic: string, given: Encoding | undefined) {
    const tables = this.#tables.group(topic);
    return { tables, encoding: tables.json('encoding', StoredEncoding, given) };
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
