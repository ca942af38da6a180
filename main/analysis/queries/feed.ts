import { transientJsonDecoder } from '#shared/codecs/json-template.ts';
import { isJsonText, tryDecodeValues } from '#shared/codecs/registry.ts';
import { numberAt, valueAt } from '#shared/base/json.ts';
import type { ChannelFeed, Feed, Sample } from '#shared/expressions/feed.ts';
import { channelTopic, companionTopic, NOTES_CHANNEL, REASONING_TOPICS } from '#shared/model/topics.ts';
import type { Fold } from '#shared/model/fold.ts';
import { isDelta } from '#shared/model/usable-frames.ts';
import { decodeRecord } from '../../recording/entry-codec.ts';
import { usableFrame } from '../../recording/frame-search.ts';
import type { Source } from '../../recording/source.ts';
import type { Track } from '../../recording/track.ts';

/** A stamp that is further than this from its place in a plot is not of the session's clock. */
const MOST_CORRECTION_NS = 1e9;

/** The session's clock and the channel's declaration, and until when both hold. */
function termsAt(fold: Fold, id: string, timeNs: number) {
  const { sessions, manifests } = fold;
  return {
    clock: sessions.at(timeNs)?.clock,
    channel: fold.channelAt(id, timeNs),
    untilNs: Math.min(sessions.openedAfter(timeNs) ?? Infinity, manifests.neighbour(timeNs, 1) ?? Infinity),
  };
}

type Decode = typeof tryDecodeValues;

function* samplesIn(
  source: Source,
  id: string,
  track: Track,
  from: number,
  to: number,
  decode: Decode | undefined,
): Generator<Sample> {
  const { fold } = source;
  let terms: ReturnType<typeof termsAt> | undefined;
  for (const raw of track.readRaw(from, to)) {
    const record = decodeRecord(raw);
    const { timeNs } = record;
    if (!terms || timeNs >= terms.untilNs) terms = termsAt(fold, id, timeNs);
    const { clock, channel } = terms;
    if (record.kind !== 'frame' || record.undelivered || isDelta(channel, record)) {
      yield { timeNs, plotNs: record.kind === 'frame' ? NaN : timeNs, clockNs: timeNs, json: undefined };
      continue;
    }
    const { frame, sha256 } = record;
    const plotNs = clock?.plotNs(timeNs, frame.ts_mono_ns) ?? timeNs;
    const steadyNs = clock?.steadyNs(frame.ts_mono_ns) ?? timeNs;
    const clockNs = Math.abs(steadyNs - plotNs) < MOST_CORRECTION_NS ? steadyNs : plotNs;
    const payload = decode && (sha256 === undefined ? frame.payload : source.borrow(sha256));
    yield {
      timeNs,
      plotNs,
      clockNs,
      json: payload && decode(channel, payload),
      bytes: source.foreign || sha256 !== undefined ? undefined : raw.bytes.length,
    };
  }
}

function channelOf(source: Source, id: string, track: Track): ChannelFeed {
  const countUpTo = (timeNs: number) => track.countUpTo(Math.min(timeNs, source.endNs));
  const decodeJson = transientJsonDecoder();
  const decodeTransiently: Decode = (channel, payload) =>
    isJsonText(channel) ? decodeJson(payload) : tryDecodeValues(channel, payload);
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
    read(from, to, withValues) {
      const decode =
        withValues === 'transient' ? decodeTransiently : withValues ? tryDecodeValues : undefined;
      return samplesIn(source, id, track, from, Math.min(to, countUpTo(Infinity)), decode);
    },
  };
}

/** The numbers in the studio's own records: an agent's notes, or what was copied from a gripper's session. */
function notedOf(source: Source, id: string, track: Track): ChannelFeed {
  const countUpTo = (timeNs: number) => track.countUpTo(Math.min(timeNs, source.endNs));
  function* read(from: number, to: number): Generator<Sample> {
    for (const record of track.read(from, Math.min(to, countUpTo(Infinity)))) {
      const arrivalNs = source.fold.sessions.at(record.timeNs)?.plotNsAt(record.timeNs) ?? record.timeNs;
      const plotNs = arrivalNs - (numberAt(record, 'ageNs') ?? 0);
      yield { timeNs: record.timeNs, plotNs, clockNs: plotNs, json: valueAt(record, ['values']) };
    }
  }
  const latestAt = (timeNs: number) => Math.max(track.firstIndex, countUpTo(timeNs) - 1);
  return Object.assign(channelOf(source, id, track), { read, latestAt });
}

/** The tracks that can give a channel: the world's own first, then a copy from a gripper's session, then the agent's notes. */
const tracksOf = ({ store }: Source, id: string): Track[] =>
  [
    channelTopic(id),
    companionTopic(id),
    ...(id === NOTES_CHANNEL ? [REASONING_TOPICS.note_values] : []),
  ].flatMap((topic) => store.track(topic) ?? []);

export const trackOf = (source: Source, id: string): Track | undefined => tracksOf(source, id)[0];

const feedOfTrack = (source: Source, id: string, track: Track): ChannelFeed =>
  (track.topic === channelTopic(id) ? channelOf : notedOf)(source, id, track);

/** A channel from each track that can give it, in order of preference. */
export const channelFeeds = (source: Source, id: string): ChannelFeed[] =>
  tracksOf(source, id).map((track) => feedOfTrack(source, id, track));

/** A source as expressions read it. It may still grow. `onNotes` is called before the agent’s notes are read. */
export function feedOf(source: Source, onNotes?: () => void): Feed {
  const { store, fold } = source;
  return {
    get endNs() {
      return source.endNs;
    },
    get channelIds() {
      const { observation_channels = [], command_channels = [] } =
        fold.manifests.at(Infinity)?.manifest ?? {};
      const declared = [...observation_channels, ...command_channels].map(({ id }) => id);
      return [
        ...new Set([
          ...store.channels.map(({ channel }) => channel),
          ...declared,
          ...(trackOf(source, NOTES_CHANNEL) ? [NOTES_CHANNEL] : []),
        ]),
      ];
    },
    channel(id) {
      const track = trackOf(source, id);
      if (!track || track.countUpTo(source.endNs) <= track.firstIndex) return undefined;
      if (track.topic === REASONING_TOPICS.note_values) onNotes?.();
      return feedOfTrack(source, id, track);
    },
    plotNsAt: (timeNs) =>
      fold.momentAt(Math.max(timeNs, source.fromNs, fold.sessions.firstOpenedNs ?? 0)).plotNs,
  };
}
