import type { FileStatus, Marker, TimeRange } from '#shared/api/recordings.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { wallZero } from '#shared/model/wall-time.ts';
import { declined } from '#shared/problem.ts';
import type { RawRecord } from '../store/entry-codec.ts';
import type { Source } from '../store/source.ts';
import { mergeRaw } from '../store/store.ts';
import { pacer } from '../store/time-slice.ts';
import type { Track } from '../store/track.ts';

export interface ExportSubject {
  source: Source;
  evidenceId: string;
  markers: Marker[];
  /** The files that hold the source, and what reading them showed. */
  paths: string[];
  file?: Pick<FileStatus, 'format' | 'chain' | 'skippedLines' | 'payloads' | 'losses' | 'notes' | 'clipOf'>;
}

export function clampRange({ source }: ExportSubject, asked: Partial<TimeRange> = {}): TimeRange {
  const fromNs = Math.max(source.fromNs, Math.ceil(asked.fromNs ?? 0));
  const toNs = Math.min(source.endNs, Math.floor(asked.toNs ?? Infinity));
  if (fromNs <= toNs) return { fromNs, toNs };
  throw declined('There is nothing in that range', {
    detail: `The source runs from ${source.fromNs / 1e9} s to ${source.endNs / 1e9} s.`,
  });
}

/** Writes one format to `path`, which does not exist yet. */
export type Exporter = (run: ExportRun, path: string) => Promise<void>;

/** What an exporter reads from. Reading through it yields to other work, reports progress and can be cancelled. */
export class ExportRun {
  readonly subject: ExportSubject;
  readonly source: Source;
  readonly range: TimeRange;
  readonly channel: string | undefined;
  readonly signal: AbortSignal;
  /** For a dataset: what each part holds, by its file's name. */
  readonly parts = new Map<string, string>();
  /** The wall time of time 0, or 0 if that is not known. */
  readonly epochNs: bigint;
  readonly #omissions = new Map<string, number>();
  readonly #pace: ReturnType<typeof pacer>;
  #progress = 0;

  constructor(
    subject: ExportSubject,
    options: { range: TimeRange; channel?: string; signal: AbortSignal; onProgress: (share: number) => void },
  ) {
    this.subject = subject;
    const { fold, store } = (this.source = subject.source);
    // What is read from a written chunk stays valid while the source goes on growing.
    store.flush();
    this.range = options.range;
    this.channel = options.channel;
    this.signal = options.signal;
    this.epochNs =
      store.header.epochNs || BigInt(Math.round((wallZero(fold, 0n)?.zeroMs ?? 0) * 1000)) * 1000n;
    this.#pace = pacer(options.signal, () => options.onProgress(this.#progress));
  }

  get manifest(): WorldManifest | undefined {
    return this.source.fold.manifests.at(this.range.toNs)?.manifest;
  }

  get markers(): Marker[] {
    const { source, range } = this;
    // A note may be added after the last record. A clip shares its markers with its source, and has its own end.
    const toNs = range.toNs < source.endNs ? range.toNs : (source.store.header.toNs ?? Infinity);
    return this.subject.markers.filter(({ timeNs }) => timeNs >= range.fromNs && timeNs <= toNs);
  }

  /** A sentence for each kind of thing that was left out. */
  get notes(): string[] {
    return [...this.#omissions].map(([what, count]) => `Left out: ${what} (${count}).`);
  }

  omit(what: string): void {
    this.#omissions.set(what, (this.#omissions.get(what) ?? 0) + 1);
  }

  /** Notes how far the work has come. Of several passes over the range, `pass` says which this is. */
  async reach(timeNs: number, pass = { number: 0, of: 1 }): Promise<void> {
    if (!this.#pace.isDue()) return;
    const { fromNs, toNs } = this.range;
    const share = Math.max(0, timeNs - fromNs) / Math.max(1, toNs - fromNs);
    this.#progress = Math.max(this.#progress, (pass.number + share) / pass.of);
    await this.#pace.rest();
  }

  async *records(tracks: Track[], pass?: { number: number; of: number }): AsyncGenerator<RawRecord> {
    for (const record of mergeRaw(tracks, this.range.fromNs - 1, this.range.toNs)) {
      yield record;
      if (this.#pace.isDue()) await this.reach(record.timeNs, pass);
    }
  }
}

export const HASH_ONLY = 'frames of which only a hash is known';
