import { useSource } from '../../../sdk/source.ts';

const USUAL_GOAL = 50;

/** How many successful episodes the operator means to record in this world. */
export const useEpisodeGoal = () => useSource(({ preferences }) => preferences?.episodeGoal ?? USUAL_GOAL);
