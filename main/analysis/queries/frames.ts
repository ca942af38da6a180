import type { ChannelStats, FrameView, QueryArgs, QueryResult } from '#shared/api/queries.ts';
import type { Vec3 } from '#shared/awp/schemas/common.ts';
import { pointerKeys, valueAt } from '#shared/base/json.ts';
import { tryDecodeValues } from '#shared/codecs/registry.ts';
import { countAtMost } from '#shared/model/table.ts';
import { channelTopic } from '#shared/model/topics.ts';
import type { FrameQuality } from '#shared/model/usable-frames.ts';
import { isNumbers } from '#shared/codecs/json.ts';
import type { RecordOf, StudioRecord } from '#shared/data/records.ts';
import { decodeRecord } from '../../recording/entry-codec.ts';
import type { Track } from '../../recording/track.ts';
import type { Source } from '../../recording/source.ts';

const RATE_WINDOW_NS = 2e9;
const MAX_FRAMES_BYTES = 32 * 1024 * 1024;
const TRAIL_POINTS = 256;

/** The payload stays a view of the store's memory. One that the source lacks is borrowed from another. */
export function viewFrame(
  source: Source,
  channel: string,
  record: StudioRecord | undefined,
): FrameView | undefined {
  if (record?.kind !== 'frame') return undefined;
  const { timeNs, sha256 } = record;
  const payload = sha256 === undefined ? undefined : source.borrow(sha256);
  const frame = payload ? { ...record.frame, payload } : record.frame;
  const session = source.fold.sessions.at(timeNs);
  return {
    channel,
    sessionId: session?.id ?? '',
    ts_mono_ns: frame.ts_mono_ns,
    timeNs,
    captureNs: session?.clock.captureNs(timeNs, frame.ts_mono_ns) ?? timeNs,
    plotNs: session?.clock.plotNs(timeNs, frame.ts_mono_ns) ?? timeNs,
    frame,
    missingSha256: payload ? undefined : sha256,
    isDelta: source.fold.isDelta(channel, record) || undefined,
  };
}

/** Posting a view would copy all the memory that it is a view of. */
export function withOwnPayload<Holder extends Pick<FrameView, 'frame'>>(holder: Holder): Holder {
  const { payload, vendor } = holder.frame;
  const ownVendor = vendor?.map(({ type, value }) => ({ type, value: new Uint8Array(value) }));
  return { ...holder, frame: { ...holder.frame, payload: new Uint8Array(payload), vendor: ownVendor } };
}

/** A channel's newest frame of a quality, within the session that its newest frame of any is from. */
export function usableFrame(
  { store, fold }: Source,
  channel: string,
  quality: FrameQuality,
  atNs: number,
): RecordOf<'frame'> | undefined {
  const heldNs = fold.usableFrames.latestNs(channel, quality, atNs);
  if (heldNs < atNs && heldNs < (fold.sessions.at(atNs)?.facts.openedNs ?? 0)) return undefined;
  const raw = store.latestRaw(channelTopic(channel), heldNs);
  const record = raw && decodeRecord(raw);
  return record?.kind === 'frame' ? record : undefined;
}

export function latestFrame(
  source: Source,
  { channel, heldNs, withDeltas }: QueryArgs<'frame'>,
  atNs: number,
): QueryResult<'frame'> {
  const track = source.store.track(channelTopic(channel));
  if (!track) return undefined;
  const untilNs = withDeltas ? atNs : source.fold.usableFrames.latestNs(channel, 'keyframe', atNs);
  if (heldNs !== undefined && track.timeAt(track.countUpTo(untilNs) - 1) === heldNs) return 'held';
  const keyframe = untilNs < atNs ? usableFrame(source, channel, 'keyframe', atNs) : undefined;
  const view = viewFrame(source, channel, keyframe) ?? newestFrame(source, channel, atNs);
  return view && view.missingSha256 === undefined ? withOwnPayload(view) : undefined;
}

function newestFrame(source: Source, channel: string, atNs: number): FrameView | undefined {
  const raw = source.store.latestRaw(channelTopic(channel), atNs);
  return raw && viewFrame(source, channel, decodeRecord(raw));
}

export function recentFrames(
  source: Source,
  { channel, afterNs = -1, limit }: QueryArgs<'frames'>,
  atNs: number,
): FrameView[] {
  const track = source.store.track(channelTopic(channel));
  if (!track) return [];
  const end = track.countUpTo(atNs);
  const start = Math.max(track.countUpTo(afterNs), end - limit);
  const views: FrameView[] = [];
  for (let index = end - 1, bytes = 0; index >= start && bytes < MAX_FRAMES_BYTES; index--) {
    const view = viewFrame(source, channel, track.at(index));
    if (!view) break;
    if (view.missingSha256 === undefined) views.push(withOwnPayload(view));
    bytes += view.frame.payload.length;
  }
  return views.reverse();
}

export function trail(
  source: Source,
  { channel, path, spanNs }: QueryArgs<'trail'>,
  atNs: number,
): Float32Array {
  const track = source.store.track(channelTopic(channel));
  if (!track) return new Float32Array();
  const { plotNs, session } = source.fold.momentAt(atNs);
  const first = track.countUpTo(session?.openedNs ?? 0);
  const end = track.countUpTo(atNs);
  const viewAt = (index: number) => viewFrame(source, channel, track.at(index));
  const start =
    first + countAtMost(end - first, (index) => viewAt(first + index)?.plotNs ?? 0, plotNs - spanNs);

  // Multiples of a power of two keep the same frames from one query to the next, so the line stays still.
  const stride = 2 ** Math.ceil(Math.log2(Math.max(1, (end - start) / TRAIL_POINTS)));
  const keys = pointerKeys(path);
  const points: number[] = [];
  for (let index = start; index < end; index++) {
    const view = index % stride === 0 || index === end - 1 ? viewAt(index) : undefined;
    const held = view?.isDelta ? usableFrame(source, channel, 'keyframe', view.timeNs) : view;
    const point =
      held && valueAt(tryDecodeValues(source.fold.channelAt(channel, held.timeNs), held.frame.payload), keys);
    if (isNumbers<Vec3>(point, 3)) points.push(...point);
  }
  return Float32Array.from(points);
}

export function channelStats(source: Source, _: object, atNs: number): ChannelStats[] {
  return source.store.channels.flatMap(({ channel, track }) => {
    const frames = track.countUpTo(atNs);
    if (frames === 0) return [];
    const newest = newestFrame(source, channel, atNs);
    const ageNs = newest && atNs - newest.captureNs;
    const keyframe =
      newest?.isDelta && viewFrame(source, channel, usableFrame(source, channel, 'keyframe', atNs));
    return [
      {
        channel,
        frames,
        gaps: source.fold.health.gapsAt(channel, atNs),
        measuredHz: rateHz(track, frames, atNs),
        ageNs,
        keyframeAgeNs: keyframe && atNs - keyframe.captureNs,
        missingSha256: newest?.missingSha256,
      },
    ];
  });
}

/** The rate over the last two seconds, or the last two frames of a slow channel. It falls once a frame is overdue. */
function rateHz(track: Track, count: number, atNs: number): number {
  const first = Math.min(track.countUpTo(atNs - RATE_WINDOW_NS), count - 2);
  const [firstNs, lastNs] = [track.timeAt(first), track.timeAt(count - 1)];
  if (firstNs === undefined || lastNs === undefined) return 0;
  const intervals = count - 1 - first;
  const periodNs = (lastNs - firstNs) / intervals;
  const silenceNs = atNs - lastNs;
  if (silenceNs > Math.max(RATE_WINDOW_NS, 3 * periodNs)) return 0;
  return (intervals * 1e9) / (lastNs - firstNs + Math.max(0, silenceNs - 2 * periodNs));
}
