import { create } from 'zustand';

/** How many successful episodes the operator means to record. */
export const useEpisodeGoal = create(() => ({ goal: 50 }));
