import type { QueryArgs } from '#shared/api/queries.ts';
import type { Place } from '#shared/model/timeline.ts';
import { refOf } from '#shared/model/outcome.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import { channelTopic } from '#shared/model/topics.ts';
import type { Source } from '../../recording/source.ts';
import type { Track } from '../../recording/track.ts';

type Direction = 1 | -1;

/** A tick stands where its last frame has come, which is what an agent acts on. */
export function tickPlace({ store }: Source, session: SessionFold, row: number): Place | undefined {
  const began = session.ticks.row(row);
  if (!began) return undefined;
  const untilNs = (session.ticks.row(row + 1)?.timeNs ?? session.endedNs) - 1;
  const lastFrames = store.channels.map(({ track }) => track.timeAt(track.countUpTo(untilNs) - 1) ?? 0);
  return { timeNs: Math.max(began.timeNs, ...lastFrames), label: `tick ${began.tick}` };
}

const neighbourIn = (track: Track, fromNs: number, direction: Direction) =>
  track.timeAt(direction > 0 ? track.countUpTo(fromNs) : track.countUpTo(fromNs - 1) - 1);

function candidates(
  source: Source,
  { by, direction, fromNs }: QueryArgs<'step'>,
  atNs: number,
): (Place | undefined)[] {
  const { store, fold } = source;
  if (by === 'action') {
    const submittedNs = fold.actions.neighbour(fromNs, direction);
    return (submittedNs === undefined ? [] : fold.actions.viewsAt(atNs, 1, submittedNs)).map((action) => ({
      timeNs: action.submittedNs,
      label: action.submit.type,
      action: refOf(action),
    }));
  }
  if (by === 'tick') {
    const places: (Place | undefined)[] = [];
    const end = fold.sessions.countUpTo(atNs);
    // The search goes on through the sessions until one has a tick on that side.
    for (
      let at = Math.max(0, fold.sessions.countUpTo(fromNs) - 1), session;
      at < end && (session = fold.sessions.get(at));
      at += direction
    ) {
      const row = session.ticks.countUpTo('timeNs', fromNs) - 1;
      for (const each of [row - 1, row, row + 1]) places.push(tickPlace(source, session, each));
      if (places.some((place) => place && (place.timeNs - fromNs) * direction > 0)) break;
    }
    return places;
  }
  const tracks = store.tracks.filter(({ topic }) => by === 'record' || topic === channelTopic(by.channel));
  return tracks.map((track) => {
    const timeNs = neighbourIn(track, fromNs, direction);
    return timeNs === undefined ? undefined : { timeNs, label: track.topic };
  });
}

/** The next or the previous record, frame, tick or action. */
export function stepFrom(source: Source, args: QueryArgs<'step'>, atNs: number): Place | undefined {
  const distance = ({ timeNs }: Place) => (timeNs - args.fromNs) * args.direction;
  return candidates(source, args, atNs)
    .filter((place) => place !== undefined)
    .filter((place) => distance(place) > 0 && place.timeNs >= source.fromNs && place.timeNs <= atNs)
    .sort((a, b) => distance(a) - distance(b))[0];
}
