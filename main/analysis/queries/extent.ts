import { LIMITS } from '#shared/base/limits.ts';
import { hasKind, isPicture } from '#shared/codecs/registry.ts';
import type { Marker } from '#shared/data/marker.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { Extent, Place } from '#shared/model/timeline.ts';
import type { Fold } from '#shared/model/fold.ts';
import { failuresOf, refOf } from '#shared/model/outcome.ts';
import { isReasoningTopic } from '#shared/model/topics.ts';
import { timeKind, wallZero } from '#shared/model/wall-time.ts';
import type { Source } from '../../recording/source.ts';

const FIRST_VIEW_WITHIN_NS = 2e9;

/** An alarm, a finding or a marker is no action's own, so it comes with the one that was under way. */
function withAction(fold: Fold, place: Place | undefined): Place | undefined {
  if (!place || place.action) return place;
  const underWay = [...fold.actions.viewsDuring(place.timeNs, place.timeNs, place.timeNs)].at(-1);
  return { ...place, action: underWay && refOf(underWay) };
}

function firstFailureOf(fold: Fold, range: TimeRange): Place | undefined {
  const [place] = failuresOf(fold, range);
  return withAction(fold, place);
}

function newestMarkerOf(fold: Fold, { fromNs, toNs }: TimeRange, markers: Marker[] = []): Place | undefined {
  const marker = markers
    .filter(({ timeNs }) => timeNs >= fromNs && timeNs <= toNs)
    .sort((a, b) => a.createdAt.localeCompare(b.createdAt))
    .at(-1);
  return withAction(fold, marker && { timeNs: marker.timeNs, label: marker.note });
}

export function extentOf(
  { store, fold, fromNs, foreign }: Source,
  toNs: number,
  withFailure = false,
): Extent {
  const firstTimes = store.channels.map(({ track }) => track.timeAt(track.firstIndex) ?? Infinity);
  const openedNs = Math.max(fromNs, fold.sessions.firstOpenedNs ?? 0);
  const promptTimes = firstTimes.filter((timeNs) => timeNs < openedNs + FIRST_VIEW_WITHIN_NS);
  // Where there is nothing to watch, the end shows the most: all of a log, and each topic's last value.
  const isWatched = ({ channel }: { channel: string }) =>
    isPicture(fold.channelAt(channel)) || hasKind(fold.channelAt(channel), 'cloud');
  const opensAtEnd = foreign !== undefined && !store.channels.some(isWatched);
  return {
    fromNs,
    toNs,
    wall: wallZero(fold, store.header.epochNs),
    time: timeKind(fold),
    hasReasoning: store.tracks.some(({ topic }) => isReasoningTopic(topic)),
    sessions: fold.sessions.upTo(toNs, LIMITS.listedSessions).map(({ id, facts, clock }) => ({
      id,
      openedNs: facts.openedNs,
      agent: facts.agent,
      mode: facts.mode,
      offsetNs: clock.offsetNs,
    })),
    samplesPayloads: fold.findings.unsampled.payloads > 0,
    firstViewNs: opensAtEnd ? toNs : Math.min(toNs, Math.max(openedNs, ...promptTimes)),
    firstFailure: withFailure ? firstFailureOf(fold, { fromNs, toNs }) : undefined,
    marker: withFailure ? newestMarkerOf(fold, { fromNs, toNs }, store.header.markers) : undefined,
  };
}
