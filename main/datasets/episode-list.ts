// What the window's list of episodes asks for.
import type { Episode, EpisodeReview } from '#shared/episodes/episode.ts';
import type { ExportSubject } from '../analysis/exports/export-run.ts';
import { pacer } from '../system/time-slice.ts';
import { EpisodeEdits } from './episode-edits.ts';
import { episodesIn } from './find-episodes.ts';
import { reviewEpisode } from './review-episode.ts';

export async function listEpisodes({ source, evidenceId }: ExportSubject, home: string, signal: AbortSignal) {
  const [edits, episodes] = [await new EpisodeEdits(home, evidenceId).list(), [] as Episode[]];
  for await (const { episode } of episodesIn(source, edits, signal)) episodes.push(episode);
  return { episodes, canUndo: edits.length > 0 };
}

export async function reviewEpisodes(
  { source, evidenceId }: ExportSubject,
  ids: string[],
  home: string,
  signal: AbortSignal,
) {
  const [edits, pace] = [await new EpisodeEdits(home, evidenceId).list(), pacer(signal)];
  const reviews: [string, EpisodeReview][] = [];
  for await (const found of episodesIn(source, edits, signal))
    if (ids.includes(found.episode.id)) reviews.push([found.episode.id, await reviewEpisode(found, pace)]);
  return reviews;
}
