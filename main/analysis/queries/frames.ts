import type { ChannelStats, FrameView, QueryArgs, QueryResult } from '#shared/api/queries.ts';
import { channelTopic } from '#shared/model/topics.ts';
import type { StudioRecord } from '#shared/data/records.ts';
import { decodeRecord } from '../../recording/entry-codec.ts';
import { usableFrame } from '../../recording/frame-search.ts';
import type { Track } from '../../recording/track.ts';
import type { Source } from '../../recording/source.ts';

const RATE_WINDOW_NS = 2e9;
const MAX_FRAMES_BYTES = 32 * 1024 * 1024;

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
