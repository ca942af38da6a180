import { hasKind, isVideo } from '#shared/codecs/registry.ts';
import type { RecordOf } from '#shared/data/records.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import { evidenceAt } from '#shared/model/evidence.ts';
import { channelOfTopic, channelTopic, isCompanionTopic } from '#shared/model/topics.ts';
import { decodeRecord, type RawRecord } from './entry-codec.ts';
import { basisFrame, usableFrame, type FoldedStore } from './frame-search.ts';
import { TransformReader } from './transform-reader.ts';
import { recordsToDecode } from './video-track.ts';

const MIB = 1024 * 1024;
/** For older transforms, groups of video and basis frames, of which a world could ask for any amount. A segment repeats them. */
export const CONTEXT_BYTES = { segment: 16 * MIB, export: 256 * MIB };
/** What each look-up counts for, so that the budget also bounds the time. */
const LOOK_UP_BYTES = 1024;

/** The records up to a time that let what follows be read without the rest. */
export class Context {
  readonly #source: FoldedStore;
  readonly #untilNs: number;
  /** Of every record that it has had, taken or not. */
  readonly #times = new Set<number>();
  #found: RawRecord[] = [];
  readonly #transforms: TransformReader | undefined;
  #roomBytes: number;
  /** An action that cites a later stamp than this cites no frame from before. */
  readonly #newestStampNs: number;

  /** It begins with the manifest, the grants, the actions under way, each channel's newest frame and the transforms. */
  constructor(source: FoldedStore, untilNs: number, budgetBytes: number) {
    const { store, fold } = (this.#source = source);
    [this.#untilNs, this.#roomBytes] = [untilNs, budgetBytes];
    const session = fold.sessions.at(untilNs);
    const index = fold.transforms.of(session);
    this.#transforms = index && new TransformReader(store, index, () => undefined);

    const copied = store.tracks.filter(({ topic }) => isCompanionTopic(topic));
    const frames = [...store.channels.map(({ track }) => track), ...copied]
      .map(({ topic }) => store.latestRaw(topic, untilNs))
      .filter((frame) => frame !== undefined && frame.timeNs > (session?.openedNs ?? Infinity));
    for (const raw of [...frames, ...evidenceAt(fold, untilNs).map((time) => store.findRaw(time))])
      if (raw) this.#keep(raw);

    const held = this.#found.flatMap((raw) => {
      const [channel, record] = [
        channelOfTopic(raw.topic),
        raw.encoding === 'json' ? undefined : decodeRecord(raw),
      ];
      return channel !== undefined && record?.kind === 'frame' ? [{ channel, record }] : [];
    });
    this.#newestStampNs = held.reduce((most, { record }) => Math.max(most, record.frame.ts_mono_ns), -1);
    if (index)
      for (const timeNs of new Set(index.frames.map((frame) => index.latestNs(frame, untilNs))))
        if (timeNs !== undefined) this.#add(index.channel.id, timeNs);
    for (const { channel, record } of held) this.#addPlacement(channel, record);
    for (const { channel, record } of held) this.#addVideo(channel, record.timeNs);
  }

  /** Adds the basis frames of the actions that are under way, or are submitted by `toNs`. With `fromNs`, of those from then. */
  withActions(toNs: number, fromNs?: number): this {
    const { actions } = this.#source.fold;
    const untilNs = this.#untilNs;
    if (fromNs === undefined) for (const action of actions.openAt(untilNs).reverse()) this.#addBasis(action);
    for (const action of actions.submittedDuring(fromNs ?? untilNs + 1, toNs)) {
      if (this.#roomBytes <= 0) break;
      // One that cites nothing rests on the newest frames, which are here already.
      if ((action.submit.basis_ts_mono_ns ?? Infinity) <= this.#newestStampNs) this.#addBasis(action);
    }
    return this;
  }

  /** Hands over the records that were added since the last time, oldest first. */
  take(): RawRecord[] {
    const records = this.#found.sort((a, b) => a.timeNs - b.timeNs);
    this.#found = [];
    return records;
  }

  #addBasis({ submittedNs, sessionOpenedNs: openedNs, submit }: ActionView): void {
    const action = { openedNs, submittedNs, citedNs: submit.basis_ts_mono_ns };
    for (const each of this.#source.store.channels) {
      if (this.#roomBytes <= 0) return;
      this.#roomBytes -= LOOK_UP_BYTES;
      const record = basisFrame(this.#source, each, action);
      if (!record || !this.#add(each.channel, record.timeNs)) continue;
      // A keyframe is shown in place of a delta.
      const shown = usableFrame(this.#source, each.channel, 'keyframe', record.timeNs) ?? record;
      this.#add(each.channel, shown.timeNs);
      this.#addPlacement(each.channel, shown);
      this.#addVideo(each.channel, record.timeNs);
    }
  }

  /** A frame of video needs those since its keyframe. Some of them would be of no use, so it takes all or none. */
  #addVideo(channel: string, timeNs: number): void {
    const declared = this.#source.fold.channelAt(channel, timeNs);
    if (!declared || !isVideo(declared) || this.#roomBytes <= 0) return;
    const all = recordsToDecode(this.#source, declared, timeNs);
    const needed = all.filter((raw) => !this.#times.has(raw.timeNs));
    const bytes = needed.reduce((sum, raw) => sum + raw.bytes.length, 0);
    const fits = bytes <= this.#roomBytes;
    this.#roomBytes -= all.length * LOOK_UP_BYTES + (fits ? bytes : 0);
    if (fits) for (const raw of needed) this.#keep(raw);
  }

  /** A cloud is placed by the transforms of its own capture time. */
  #addPlacement(channel: string, { timeNs, frame: { ts_mono_ns } }: RecordOf<'frame'>): void {
    const reader = this.#transforms;
    if (!reader || !hasKind(this.#source.fold.channelAt(channel, timeNs), 'cloud')) return;
    for (const frame of reader.index.frames) {
      if (this.#roomBytes <= 0) return;
      for (const sample of [
        reader.latest(frame, timeNs),
        ...(reader.around(frame, { timeNs, ts_mono_ns }, this.#untilNs) ?? []),
      ])
        if (sample) this.#add(reader.index.channel.id, sample.timeNs);
    }
  }

  #keep(raw: RawRecord): void {
    if (!this.#times.has(raw.timeNs)) this.#found.push(raw);
    this.#times.add(raw.timeNs);
  }

  /** Adds a channel's newest record at a time. Returns whether that is new. */
  #add(channel: string, atNs: number): boolean {
    if (atNs > this.#untilNs || this.#roomBytes <= 0 || this.#times.has(atNs)) return false;
    const raw = this.#source.store.latestRaw(channelTopic(channel), atNs);
    if (!raw || this.#times.has(raw.timeNs)) return false;
    this.#keep(raw);
    this.#roomBytes -= raw.bytes.length + LOOK_UP_BYTES;
    return true;
  }
}
