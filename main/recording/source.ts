import type { Fold } from '#shared/model/fold.ts';
import { overlaps } from '#shared/model/losses.ts';
import type { StudioRecord } from '#shared/data/records.ts';
import { checkedFold } from '#shared/rules/checker.ts';
import { Context, CONTEXT_BYTES } from './context.ts';
import type { DiskFile } from './disk-file.ts';
import { decodeRecord, type RawRecord } from './entry-codec.ts';
import type { RecordingHeader } from './recording-header.ts';
import type { Destination } from './segment-run.ts';
import { SignalSummaries } from './signal-summaries.ts';
import type { Bytes } from './sink.ts';
import { Store } from './store.ts';
import type { Track } from './track.ts';

/** All that was derived from a source's records. It can be queried, but no record can be added to it. */
export interface SavedSource extends Pick<Source, 'summaries' | 'endNs' | 'lacksPayloads' | 'hasAgent'> {
  header: RecordingHeader;
  startsNs: number[];
  tracks: Track['saved'][];
  fold: Partial<Fold>;
}

/** One source as the data worker holds it: its records, and what they mean. */
export class Source {
  readonly store: Store;
  readonly fold: Fold;
  /** What it was read from. Empty while it is being recorded. */
  readonly files: DiskFile[];
  summaries = new SignalSummaries();
  /** The time of the last record that has been folded. A file's store may be ahead of it. */
  endNs: number;
  /** Whether any frame has come without its payload. */
  lacksPayloads = false;
  hasAgent = false;
  /** Finds a payload by its SHA-256 in the other open sources. */
  borrow: (sha256: string) => Uint8Array | undefined = () => undefined;
  /** That of the segment being written. */
  #context: Context | undefined;

  constructor(header: RecordingHeader, destination?: Destination, files: DiskFile[] = []) {
    const { fromNs, toNs = Infinity, gaps = [] } = header;
    this.store = new Store(header, destination);
    this.fold = checkedFold(fromNs);
    this.files = files;
    for (const gap of gaps) if (overlaps(gap, { fromNs, toNs })) this.fold.markGap(gap);
    this.endNs = fromNs;
  }

  static restore(
    { header, startsNs, tracks, fold, ...facts }: SavedSource,
    segments: Bytes[],
    files: DiskFile[],
  ): Source {
    const source = Object.assign(new Source(header, undefined, files), facts);
    Object.assign(source.fold, fold);
    segments.forEach((bytes, number) => source.store.segments.add(bytes, startsNs[number] ?? 0));
    for (const track of tracks) source.store.openTrack(track.topic, track.encoding).restore(track);
    return source;
  }

  /** Nothing, unless all of it is on disk. */
  save(): SavedSource | undefined {
    const { store, fold, endNs, lacksPayloads, hasAgent } = this;
    // What was made of borrowed payloads holds only while their source is open.
    const summaries = lacksPayloads ? new SignalSummaries() : this.summaries;
    store.flush();
    if (store.problem || store.generation > 0) return undefined;
    const stored = {
      header: store.header,
      startsNs: store.segments.startsNs,
      tracks: store.tracks.map(({ saved }) => saved),
    };
    return { ...stored, fold: Object.assign({}, fold), summaries, endNs, lacksPayloads, hasAgent };
  }

  /** Where the history that is still held begins. */
  get fromNs(): number {
    return this.store.segments.fromNs;
  }

  /** Folds a record that the store already has. Returns its topic. */
  apply(record: StudioRecord): string {
    this.endNs = Math.max(this.endNs, record.timeNs);
    this.lacksPayloads ||= record.kind === 'frame' && record.sha256 !== undefined;
    this.hasAgent ||= record.author === 'agent';
    return this.fold.apply(record);
  }

  /** Folds and stores a new record. Returns its topic. */
  append(encoded: Omit<RawRecord, 'topic'>): string {
    const { encoding, timeNs, bytes } = encoded;
    const before = this.fold.actions.newest;
    const topic = this.apply(decodeRecord(encoded));
    this.store.openTrack(topic, encoding).append(timeNs, bytes);
    const { newest } = this.fold.actions;
    // An action may cite a frame of the segment before.
    if (newest && newest !== before && this.#context)
      this.store.carry(this.#context.withAction(newest).take());
    if (this.store.isSegmentFull) {
      this.store.flush();
      this.#context = new Context(this, timeNs, CONTEXT_BYTES.segment);
      this.store.rotate(timeNs + 1, this.#context.withActions().take());
    }
    return topic;
  }

  /** The records that give the state at a time. With `toNs`, also the basis frames of the actions from then until that. */
  contextAt(timeNs: number, toNs?: number): RawRecord[] {
    const context = new Context(this, timeNs, CONTEXT_BYTES.export);
    return (toNs === undefined ? context : context.withActions(toNs)).take();
  }
}
