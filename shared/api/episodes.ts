// Episodes and datasets, as they cross between the engine and a window.
import type { Episode, EpisodeEdit, EpisodeReview, Labels } from '../episodes/episode.ts';
import type { RunRef } from './runs.ts';

/** `state` and `action` are expressions, whose elements are put end to end. `cameras` are channels. */
export type Features = Record<'state' | 'action' | 'cameras', string[]>;

/** A run that the user chose, with the verdict that it has in the Runs table. */
export type ChosenRun = RunRef & { success: boolean | null };

/** What is not given is proposed. */
export interface DatasetTerms extends Partial<Features> {
  /** The dataset's folder. */
  path: string;
  fps?: number;
  maxGapS?: number;
  /** For the episodes that have none. */
  task?: string;
  /** Takes failed and unlabelled episodes too. */
  takesAll?: boolean;
  /** A condition that labels the episodes that have no label. */
  success?: string;
  mayReplace?: boolean;
}

/** An open source, or runs in files. */
export type DatasetSubject = { source: string; runs?: never } | { runs: ChosenRun[]; source?: never };

export interface DatasetProposal {
  proposed: Features;
  /** Everything that can be chosen. */
  offered: Features;
  fps: number;
}

export const DEFAULT_MAX_GAP_S = 0.5;
export const MOST_FPS = 1000;

export interface EpisodesApi {
  /** Oldest first. */
  listEpisodes(source: string): Promise<{ episodes: Episode[]; canUndo: boolean }>;
  reviewEpisodes(source: string, ids: string[]): Promise<[id: string, review: EpisodeReview][]>;
  episodeLabels(source: string): Promise<Labels>;
  /** They are undone together. */
  editEpisodes(source: string, edits: EpisodeEdit[]): Promise<void>;
  undoEpisodeEdit(source: string): Promise<void>;
  /** Nothing if there is no episode. */
  proposeDataset(subject: DatasetSubject): Promise<DatasetProposal | undefined>;
  /** Returns the job, which is among the state's exports. */
  startDataset(subject: DatasetSubject, terms: DatasetTerms): string;
}
