import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { formatTime } from '#shared/base/format.ts';
import type { StudioRecord } from '#shared/data/records.ts';
import { Fold } from '#shared/model/fold.ts';
import { overlaps } from '#shared/model/losses.ts';
import { channelTopic, ROBOT_TOPICS } from '#shared/model/topics.ts';
import { Checker } from '#shared/rules/checker.ts';
import { Tables } from '#shared/tables/tables.ts';
import { startTimeSlice } from '../system/time-slice.ts';
import { Context, CONTEXT_BYTES } from './context.ts';
import { attachFile, type SourceFile } from './disk-file.ts';
import { decodeRecord, type RawRecord } from './entry-codec.ts';
import { ForeignChunks } from './foreign-chunks.ts';
import type { ForeignContents, ForeignTopic } from './foreign-contents.ts';
import { ForeignTrack } from './foreign-track.ts';
import { Epoch } from './mcap-layout.ts';
import { PageStore } from './page-store.ts';
import type { RecordingHeader } from './recording-header.ts';
import type { Destination } from './segment-run.ts';
import type { SegmentsHandle } from './segment-set.ts';
import { SignalSummaries } from './signal-summaries.ts';
import { attachBytes, type BytesHandle } from './sink.ts';
import { Spool } from './spool.ts';
import { Store } from './store.ts';
import { imageOf, openImage, type Description, type SavedTables, type TableImage } from './table-image.ts';

/** How long the end of a recording waits for its signals to be summarized. A plot finishes what is left. */
const LAST_SUMMARIES_MS = 2000;
/** Nobody waits for summaries that are made ahead, and every query waits for the slice that is under way. */
const SUMMARY_SLICE_MS = 4;

export interface SourceOptions {
  /** What it is read from. */
  files?: SourceFile[];
  /** Where its tables go once they are large. By default, beside its destination or among the system's temporary files. */
  scratchFolder?: string;
  /** With these it can be queried at once, but no record can be added to it. */
  saved?: SavedTables;
  /** The source of which it is one session. */
  whole?: Source;
  /** Set if its segments are another program's files. */
  foreign?: ForeignContents;
  /** Set it to false where nobody will see the findings. */
  isChecked?: boolean;
}

/** A source as it stood, for another thread. */
export interface SourceHandle {
  header: RecordingHeader;
  files: SourceFile['facts'][];
  scratchFolder: string;
  segments: SegmentsHandle;
  tables: { bytes: BytesHandle; size: number; isForeign: boolean };
  whole?: SourceHandle;
  foreign?: ForeignContents;
}

function folderOf(destination: Destination | undefined): string {
  if (!destination) return tmpdir();
  if ('folder' in destination) return destination.folder;
  return dirname('file' in destination ? destination.file : destination.scratch);
}

/** One source as a worker holds it: its records, and what they mean. */
export class Source {
  readonly store: Store;
  readonly fold: Fold;
  /** What it was read from. Empty while it is being recorded. */
  readonly files: SourceFile[];
  readonly pages: PageStore;
  readonly scratchFolder: string;
  summaries: SignalSummaries;
  /** Finds a payload by its SHA-256 in the other open sources. */
  borrow: (sha256: string) => Uint8Array | undefined = (sha256) => this.#options.whole?.borrow(sha256);
  readonly #options: SourceOptions;
  readonly #tables: Tables;
  readonly #facts: Record<'endNs' | 'hashOnlyFrames' | 'agentRecords', number>;
  #cachePages: PageStore | undefined;
  readonly #scratchPages = new Set<PageStore>();
  /** That of the segment being written. */
  #context: Context | undefined;

  constructor(header: RecordingHeader, destination?: Destination, options: SourceOptions = {}) {
    const { fromNs, toNs = Infinity, gaps = [] } = header;
    const {
      files = [],
      scratchFolder = folderOf(destination),
      saved,
      whole,
      foreign,
      isChecked = !saved,
    } = options;
    [this.#options, this.files, this.scratchFolder] = [options, files, scratchFolder];
    this.pages = new PageStore(scratchFolder, saved?.pages);
    const tables = (this.#tables = new Tables(this.pages, saved?.description.root));
    this.#facts = tables.numbers('source', { endNs: fromNs, hashOnlyFrames: 0, agentRecords: 0 });
    this.summaries = new SignalSummaries(new Tables(this.pages, saved?.description.signals));
    this.store = new Store(header, tables.group('tracks'), {
      destination,
      scratchFolder,
      whole: whole?.store,
      checksChunks: saved !== undefined,
    });
    this.fold = new Fold(tables, {
      fromNs,
      hasOwnManifest: foreign !== undefined,
      recordAt: (timeNs) => this.store.find(timeNs)?.record,
      createChecker: isChecked ? (fold) => new Checker(fold) : undefined,
    });
    if (!saved) for (const gap of gaps) if (overlaps(gap, { fromNs, toNs })) this.fold.markGap(gap);
    if (foreign) this.#adopt(foreign);
  }

  /** It reads through the files of the source that was shared, and closes none of them. */
  static attach({ header, files, scratchFolder, segments, tables, whole, foreign }: SourceHandle): Source {
    const source = new Source(header, undefined, {
      files: files.map(attachFile),
      scratchFolder,
      saved: openImage(attachBytes(tables.bytes), tables.size, tables.isForeign),
      whole: whole && Source.attach(whole),
      foreign,
    });
    source.store.segments.attach(segments);
    return source;
  }

  /** The handle stays valid until `release`, whatever happens to this source meanwhile. */
  share(): { handle: SourceHandle; release(): void } {
    const { store, files, scratchFolder } = this;
    const spool = new Spool(scratchFolder);
    store.flush();
    for (const piece of this.image([]).pieces) spool.append([piece]);
    const [segments, whole] = [store.segments.share(), this.#options.whole?.share()];
    const isForeign = this.#options.saved?.pages.isForeign ?? false;
    return {
      handle: {
        header: store.header,
        files: files.map(({ facts }) => facts),
        scratchFolder,
        segments: segments.handle,
        tables: { bytes: spool.share(), size: spool.size, isForeign },
        whole: whole?.handle,
        foreign: this.foreign,
      },
      release() {
        spool.close();
        segments.release();
        whole?.release();
      },
    };
  }

  /** Its tables as they stand. They know only the records that the store has flushed. */
  image(segments: Description['segments'], reading?: unknown): TableImage {
    return imageOf(this.pages, () => ({
      root: this.#tables.save(),
      // What was made of borrowed payloads holds only while their source is open.
      signals: this.lacksPayloads ? undefined : this.summaries.tables.save(),
      recordingId: this.store.header.id,
      records: this.store.recordCount,
      segments: segments.map((segment, number) => {
        const carried = this.store.segments.carriedBy(number);
        return carried?.length ? { ...segment, carried: this.pages.write(JSON.stringify(carried)) } : segment;
      }),
      reading,
    }));
  }

  /** Where the history that is still held begins. */
  get fromNs(): number {
    return this.store.segments.fromNs;
  }

  /** The time of the last record that has been folded. A file's store may be ahead of it. */
  get endNs(): number {
    return this.#facts.endNs;
  }

  /** Whether any frame has come without its payload. */
  get lacksPayloads(): boolean {
    return this.#facts.hashOnlyFrames > 0;
  }

  /** Set if it is another program's files, which have no AWP in them. */
  get foreign(): ForeignContents | undefined {
    return this.#options.foreign;
  }

  get hasAgent(): boolean {
    return this.#facts.agentRecords > 0;
  }

  /** For what only makes answers quick, and is never saved. */
  cacheTables(): Tables {
    return new Tables((this.#cachePages ??= new PageStore(this.scratchFolder)));
  }

  /** The same, for what is soon given up. It takes no room once it, or the source, is closed. */
  openScratch(): { tables: Tables; close(): void } {
    const pages = new PageStore(this.scratchFolder);
    this.#scratchPages.add(pages);
    return {
      tables: new Tables(pages),
      close: () => {
        if (this.#scratchPages.delete(pages)) pages.close();
      },
    };
  }

  /** Folds a record that the store already has. Returns its topic. */
  apply(record: StudioRecord): string {
    const facts = this.#facts;
    facts.endNs = Math.max(facts.endNs, record.timeNs);
    if (record.kind === 'frame' && record.sha256 !== undefined) facts.hashOnlyFrames += 1;
    if (record.author === 'agent') facts.agentRecords += 1;
    return this.fold.apply(record);
  }

  /** For a foreign source, of which no record is folded. Only a topic that reaches the last chunk can have the last message. */
  reachLastMessage(): void {
    const topics = this.foreign?.topics ?? [];
    const endOf = ({ shares }: ForeignTopic) =>
      shares.reduce((most, { chunk }) => Math.max(most, chunk.endNs), 0);
    const loggedNs = Math.max(...topics.map(endOf));
    const lastTimes = topics.map((topic) => {
      const track = this.store.track(channelTopic(topic.name));
      // Messages with one log time are set apart, and so may lie past their chunk's end.
      return track && endOf(topic) + track.length > loggedNs ? (track.timeAt(track.length - 1) ?? 0) : 0;
    });
    this.#facts.endNs = Math.max(this.fromNs, ...lastTimes);
  }

  /** Folds and stores a new record, in the topic that it has or else the one that it belongs to. Returns that. */
  append(encoded: Omit<RawRecord, 'topic'> & { topic?: string }): string {
    const { encoding, timeNs, bytes } = encoded;
    const { fold, store } = this;
    const folded = this.apply(decodeRecord(encoded));
    const topic = encoded.topic ?? folded;
    store.openTrack(topic, encoding).append(timeNs, bytes);
    // An action may cite a frame of the segment before.
    if (this.#context && encoding === 'json' && fold.actions.neighbour(timeNs - 1, 1) === timeNs)
      store.carry(this.#context.withActions(timeNs, timeNs).take());
    if (store.isSegmentFull) {
      store.flush();
      this.#context = new Context(this, timeNs, CONTEXT_BYTES.segment);
      const robots = Object.values(ROBOT_TOPICS).flatMap((each) => store.latestRaw(each, timeNs) ?? []);
      const context = [...this.#context.withActions(timeNs).take(), ...robots];
      store.rotate(
        timeNs + 1,
        context.sort((a, b) => a.timeNs - b.timeNs),
      );
    }
    return topic;
  }

  /** The records that give the state at a time. With `toNs`, also the basis frames of the actions from then until that. */
  contextAt(timeNs: number, toNs?: number): RawRecord[] {
    const context = new Context(this, timeNs, CONTEXT_BYTES.export);
    return (toNs === undefined ? context : context.withActions(toNs)).take();
  }

  /** Works on its plot summaries, in slices, for as long as `mayGoOn`. */
  async summarize(mayGoOn: () => boolean): Promise<void> {
    while (mayGoOn() && !this.summaries.catchUp(this, startTimeSlice(SUMMARY_SLICE_MS))) await setImmediate();
  }

  /** Ends the recording with its tables, and closes it. */
  async finish(mayGoOn = startTimeSlice(LAST_SUMMARIES_MS)): Promise<void> {
    const { store, fold } = this;
    await this.summarize(() => !store.problem && mayGoOn());
    fold.reachEnd(this.endNs);
    store.close((segments) => {
      const image = store.problem ? undefined : this.image(segments);
      // They also tell of the segments that have been dropped, and must not take the place of those that are left.
      const heldBytes = segments.slice(store.generation).reduce((sum, { bytes }) => sum + bytes, 0);
      return image && (store.generation === 0 || image.size <= heldBytes / 8) ? image : undefined;
    });
    this.close();
  }

  close(): void {
    this.store.close();
    this.pages.close();
    this.#cachePages?.close();
    for (const pages of this.#scratchPages) pages.close();
  }

  #adopt({ topics }: ForeignContents): void {
    const { store, fold } = this;
    const chunks = new ForeignChunks(
      store.segments,
      new Epoch(store.header.epochNs),
      ({ startNs, endNs }, reason) => {
        const detail = `The chunk from ${formatTime(startNs)} to ${formatTime(endNs)} could not be read: ${reason}.`;
        if (!fold.losses.stretches.gaps.some((gap) => gap.detail === detail))
          fold.markGap({ fromNs: startNs, toNs: endNs, detail, isCut: false });
      },
    );
    for (const { name, shares } of topics)
      if (shares.length > 0) store.adopt(new ForeignTrack(channelTopic(name), shares, chunks));
  }
}
