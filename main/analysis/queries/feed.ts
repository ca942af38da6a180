import { tryDecodeValues } from '#shared/codecs/registry.ts';
import type { ChannelFeed, Feed, Sample } from '#shared/expressions/feed.ts';
import { channelTopic } from '#shared/model/topics.ts';
import { usableFrame } from '../../recording/frame-search.ts';
import type { Source } from '../../recording/source.ts';
import type { Track } from '../../recording/track.ts';

/** A stamp that is further than this from its place in a plot is not of the session's clock. */
const MOST_CORRECTION_NS = 1e9;

function* samplesIn(
  source: Source,
  id: string,
  track: Track,
  from: number,
  to: number,
  withValues: boolean,
): Generator<Sample> {
  const { fold } = source;
  for (const record of track.read(from, to)) {
    const { timeNs } = record;
    if (record.kind !== 'frame' || record.undelivered || fold.isDelta(id, record)) {
      yield { timeNs, plotNs: record.kind === 'frame' ? NaN : timeNs, clockNs: timeNs, json: undefined };
      continue;
    }
    const { frame, sha256 } = record;
    const clock = fold.sessions.at(timeNs)?.clock;
    const plotNs = clock?.plotNs(timeNs, frame.ts_mono_ns) ?? timeNs;
    const steadyNs = clock?.steadyNs(frame.ts_mono_ns) ?? timeNs;
    const clockNs = Math.abs(steadyNs - plotNs) < MOST_CORRECTION_NS ? steadyNs : plotNs;
    const payload = withValues && (sha256 === undefined ? frame.payload : source.borrow(sha256));
    yield {
      timeNs,
      plotNs,
      clockNs,
      json: payload ? tryDecodeValues(fold.channelAt(id, timeNs), payload) : undefined,
    };
  }
}

function channelOf(source: Source, id: string, track: Track): ChannelFeed {
  const countUpTo = (timeNs: number) => track.countUpTo(Math.min(timeNs, source.endNs));
  return {
    schema: source.fold.channelAt(id)?.schema,
    get firstIndex() {
      return track.firstIndex;
    },
    get length() {
      return countUpTo(Infinity);
    },
    countUpTo,
    latestAt(timeNs) {
      const latest = usableFrame(source, id, 'keyframe', Math.min(timeNs, source.endNs));
      return latest ? countUpTo(latest.timeNs) - 1 : track.firstIndex;
    },
    read: (from, to, withValues) =>
      samplesIn(source, id, track, from, Math.min(to, countUpTo(Infinity)), withValues),
  };
}

/** A source as expressions read it. It may still grow. */
export function feedOf(source: Source): Feed {
  const { store, fold } = source;
  return {
    get endNs() {
      return source.endNs;
    },
    get channelIds() {
      const { observation_channels = [], command_channels = [] } =
        fold.manifests.at(Infinity)?.manifest ?? {};
      const declared = [...observation_channels, ...command_channels].map(({ id }) => id);
      return [...new Set([...store.channels.map(({ channel }) => channel), ...declared])];
    },
    channel(id) {
      const track = store.track(channelTopic(id));
      return track && track.countUpTo(source.endNs) > track.firstIndex
        ? channelOf(source, id, track)
        : undefined;
    },
    plotNsAt: (timeNs) =>
      fold.momentAt(Math.max(timeNs, source.fromNs, fold.sessions.firstOpenedNs ?? 0)).plotNs,
  };
}
