import { useEffect, useRef, useState } from 'react';
import { create } from 'zustand';
import type { SourceId } from '#shared/api/engine.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import type { Episode, EpisodeEdit, EpisodeReview } from '#shared/episodes/episode.ts';
import { engine } from '../../sdk/engine.ts';
import { shownSessionOf, sourceIdOf, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';

const REVIEWS_AT_ONCE = 20;

const useEditCounts = create<Record<SourceId, number | undefined>>(() => ({}));

/** Grows with each change to an episode of the source. */
export const useEditCount = (id: SourceId) => useEditCounts((counts) => counts[id]);

/** A review holds for as long as its episode keeps its range. */
const keyOf = ({ id, fromNs, toNs }: Episode) => `${id} ${fromNs} ${toNs}`;

/** The source's episodes, newest first, and the reviews of the first `count` as they come. */
export function useEpisodes(count: number) {
  const info = useSourceInfo();
  const id = sourceIdOf(info.id);
  const [listed, setListed] = useState<{ episodes: Episode[]; canUndo: boolean }>();
  const [problem, setProblem] = useState<Problem>();
  const [reviews, setReviews] = useState<ReadonlyMap<string, EpisodeReview>>(new Map());
  const known = useRef(reviews);
  const edits = useEditCount(id);
  const news = JSON.stringify([
    info.file?.phase,
    shownSessionOf(info),
    info.control?.status.phase,
    info.control?.teleop.episode,
    info.control?.teleop.saved,
  ]);

  useEffect(() => {
    const ended = new AbortController();
    const isCurrent = () => !ended.signal.aborted;
    async function read(): Promise<void> {
      const { episodes, canUndo } = await engine.listEpisodes(id);
      if (!isCurrent()) return;
      setListed({ episodes: episodes.toReversed(), canUndo });
      setProblem(undefined);
      const wanted = episodes.slice(-count).filter((episode) => !known.current.has(keyOf(episode)));
      while (wanted.length > 0 && isCurrent()) {
        const batch = wanted.splice(-REVIEWS_AT_ONCE);
        const found = new Map(
          await engine.reviewEpisodes(
            id,
            batch.map((episode) => episode.id),
          ),
        );
        if (!isCurrent()) return;
        const all = new Map(known.current);
        for (const episode of batch) {
          const review = found.get(episode.id);
          if (review) all.set(keyOf(episode), review);
        }
        setReviews((known.current = all));
      }
    }
    read().catch((error: unknown) => isCurrent() && setProblem(toProblem(error)));
    return () => ended.abort();
  }, [id, count, edits, news]);

  const change = (work: Promise<void>) =>
    attempt(work.finally(() => useEditCounts.setState((counts) => ({ [id]: (counts[id] ?? 0) + 1 }))));
  return {
    ...listed,
    problem,
    reviewOf: (episode: Episode) => reviews.get(keyOf(episode)),
    edit: (...changes: EpisodeEdit[]) => {
      // A label shows at once. The list that follows has the last word.
      const labelled = (episode: Episode) => ({
        ...episode,
        outcome: changes.find((each) => each.id === episode.id)?.outcome ?? episode.outcome,
      });
      setListed((before) => before && { ...before, episodes: before.episodes.map(labelled) });
      change(engine.editEpisodes(id, changes));
    },
    undo: () => change(engine.undoEpisodeEdit(id)),
  };
}
