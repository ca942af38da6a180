import type { ExportRequest } from '#shared/api/recordings.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import type { Channel, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { formatBytes } from '#shared/base/format.ts';
import { isVideo } from '#shared/codecs/registry.ts';
import type { FileStatus } from '#shared/data/file-status.ts';
import type { Marker } from '#shared/data/marker.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { Work } from '#shared/expressions/feed.ts';
import type { Gap } from '#shared/model/losses.ts';
import { channelOfTopic } from '#shared/model/topics.ts';
import { wallZero } from '#shared/model/wall-time.ts';
import { declined } from '#shared/base/problem.ts';
import type { RecordOf } from '#shared/data/records.ts';
import {
  bindingsEntry,
  carriedBindings,
  modelsEntry,
  type RobotEntry,
} from '../../recording/carried-robots.ts';
import type { RawRecord } from '../../recording/entry-codec.ts';
import type { Source } from '../../recording/source.ts';
import { mergeRaw } from '../../recording/store.ts';
import { studioHome } from '../../system/home.ts';
import { paced, pacer, type Pace } from '../../system/time-slice.ts';
import type { Track } from '../../recording/track.ts';
import { recordsToDecode } from '../../recording/video-track.ts';

export interface ExportSubject {
  source: Source;
  evidenceId: string;
  markers: Marker[];
  /** The files that hold the source, and what reading them showed. */
  paths: string[];
  /** Set while it is shown from tables that it brought along: where to read it whole. A URL may hold a credential. */
  unverifiedAddress?: string;
  file?: Pick<
    FileStatus,
    | 'format'
    | 'chain'
    | 'skippedLines'
    | 'payloads'
    | 'losses'
    | 'notes'
    | 'clipOf'
    | 'readBytes'
    | 'totalBytes'
    | 'sessions'
  >;
}

export function clampRange({ source }: ExportSubject, asked: Partial<TimeRange> = {}): TimeRange {
  if ((asked.fromNs ?? 0) > (asked.toNs ?? Infinity)) throw declined('The range ends before it begins');
  const fromNs = Math.max(source.fromNs, Math.ceil(asked.fromNs ?? 0));
  const toNs = Math.min(source.endNs, Math.floor(asked.toNs ?? Infinity));
  if (fromNs <= toNs) return { fromNs, toNs };
  throw declined('There is nothing in that range', {
    detail: `The source runs from ${source.fromNs / 1e9} s to ${source.endNs / 1e9} s.`,
  });
}

/** A file can be exported while it is being read, and after its reading was stopped. */
function unreadEnd({ source: { endNs }, file }: ExportSubject, range: TimeRange): Gap[] {
  if (!file || file.readBytes >= file.totalBytes || range.toNs < endNs) return [];
  const detail = `Only ${formatBytes(file.readBytes)} of the file’s ${formatBytes(file.totalBytes)} had been read.`;
  return [{ fromNs: endNs, toNs: endNs, detail, isCut: true }];
}

/** Writes one format to `path`, which does not exist yet. */
export type Exporter = (run: ExportRun, path: string) => Promise<void>;

/** What an exporter reads from. Reading through it yields to other work, reports progress and can be cancelled. */
export class ExportRun {
  readonly subject: ExportSubject;
  readonly source: Source;
  readonly range: TimeRange;
  readonly channel: string | undefined;
  readonly derivedSignals: NonNullable<ExportRequest['signals']>;
  readonly assertions: string[];
  readonly hasReasoning: boolean;
  readonly signal: AbortSignal;
  /** For a dataset: what each part holds, by its file's name. */
  readonly parts = new Map<string, string>();
  /** The wall time of time 0, or 0 if that is not known. */
  readonly epochNs: bigint;
  readonly #omissions = new Map<string, number>();
  readonly #remarks = new Set<string>();
  readonly #pace: Pace;
  readonly #unreadEnd: Gap[];
  readonly #layouts: ExportRequest['channelLayouts'];
  readonly #robots: ExportRequest['robots'];
  #progress = 0;

  constructor(
    subject: ExportSubject,
    options: Pick<
      ExportRequest,
      'channel' | 'signals' | 'reasoning' | 'assertions' | 'channelLayouts' | 'robots'
    > & {
      range: TimeRange;
      signal: AbortSignal;
      onProgress: (share: number) => void;
    },
  ) {
    this.subject = subject;
    const { fold, store } = (this.source = subject.source);
    // What is read from a written chunk stays valid while the source goes on growing.
    store.flush();
    this.range = options.range;
    this.channel = options.channel;
    this.hasReasoning = options.reasoning ?? true;
    this.derivedSignals = options.signals ?? [];
    this.assertions = options.assertions ?? [];
    this.#layouts = options.channelLayouts;
    this.#robots = options.robots;
    this.#unreadEnd = unreadEnd(subject, options.range);
    this.signal = options.signal;
    this.epochNs =
      store.header.epochNs || BigInt(Math.round((wallZero(fold, 0n)?.zeroMs ?? 0) * 1000)) * 1000n;
    this.#pace = pacer(options.signal, () => options.onProgress(this.#progress));
  }

  get manifest(): WorldManifest | undefined {
    return this.source.fold.manifests.at(this.range.toNs)?.manifest;
  }

  /** A channel as it was declared at a time, with the user's own layout keys laid over its `schema`. */
  declaredAt(id: string, timeNs: number): Channel | undefined {
    const manifest = this.source.fold.manifests.at(timeNs)?.manifest ?? this.manifest;
    const [channel, layout] = [manifest && findChannel(manifest, id), this.#layouts?.[id]];
    return channel && layout ? { ...channel, schema: { ...channel.schema, ...layout } } : channel;
  }

  /** The source's context at the start of the range, with the groups of the channels that only the user knows for video. */
  context(toNs?: number): RawRecord[] {
    const { source } = this;
    const records = source.contextAt(this.range.fromNs - 1, toNs);
    const groups = records.flatMap(({ topic, timeNs }) => {
      const id = channelOfTopic(topic) ?? '';
      const channel = this.declaredAt(id, timeNs);
      return channel && isVideo(channel) && !isVideo(source.fold.channelAt(id, timeNs))
        ? recordsToDecode(source, channel, timeNs)
        : [];
    });
    const byTime = new Map([...records, ...groups].map((record) => [record.timeNs, record]));
    return [...byTime.values()].sort((a, b) => a.timeNs - b.timeNs);
  }

  /** The records of the robots that a clip carries: the user's own, or else the source's. */
  async robotEntries(): Promise<RobotEntry[]> {
    const robots = this.#robots ?? carriedBindings(this.source);
    return robots.length > 0
      ? [await modelsEntry(robots, studioHome(), this.source), bindingsEntry(robots)]
      : [];
  }

  /** Why a frame is no observation or setpoint that an export may hold, if it is not. */
  whyUnusable(channel: string, record: RecordOf<'frame'>): string | undefined {
    if (record.undelivered) return 'frames that were never delivered';
    return this.source.fold.isDelta(channel, record)
      ? 'delta frames, which have no standard encoding'
      : undefined;
  }

  /** Where the range may lack records. An export that is a source again has to carry these. */
  get gaps(): Gap[] {
    return [...this.source.fold.losses.gapsIn(this.range), ...this.#unreadEnd];
  }

  /** A sentence for each thing that the source lacks in the range. */
  get losses(): string[] {
    return [...this.source.fold.losses.within(this.range), ...this.#unreadEnd].map(({ detail }) => detail);
  }

  get markers(): Marker[] {
    const { source, range } = this;
    // A note may be added after the last record. A clip shares its markers with its source, and has its own end.
    const toNs = range.toNs < source.endNs ? range.toNs : (source.store.header.toNs ?? Infinity);
    return this.subject.markers.filter(({ timeNs }) => timeNs >= range.fromNs && timeNs <= toNs);
  }

  /** A sentence for each remark, and for each kind of thing that was left out. */
  get notes(): string[] {
    return [
      ...this.#remarks,
      ...[...this.#omissions].map(([what, count]) => `Left out: ${what} (${count}).`),
    ];
  }

  note(sentence: string): void {
    this.#remarks.add(sentence);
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

  /** The work begins anew, with no progress and nothing left out. */
  startAgain(): void {
    this.#progress = 0;
    this.#omissions.clear();
  }

  complete<Result>(work: Work<Result>): Promise<Result> {
    return paced(work, this.#pace);
  }

  async *records(tracks: Track[], pass?: { number: number; of: number }): AsyncGenerator<RawRecord> {
    for (const record of mergeRaw(tracks, this.range.fromNs - 1, this.range.toNs)) {
      yield record;
      if (this.#pace.isDue()) await this.reach(record.timeNs, pass);
    }
  }
}

export const HASH_ONLY = 'frames of which only a hash is known';
export const PAST_A_LOSS = 'frames of video that cannot be decoded before the next keyframe';
