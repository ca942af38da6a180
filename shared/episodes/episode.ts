// An episode as the list shows it and a dataset takes it: a range of a recording, with a label.
import Type, { type Static } from 'typebox';
import type { TimeRange } from '../data/time-range.ts';

const Time = Type.Optional(Type.Integer({ minimum: 0 }));

export const MOST_TASK_CHARACTERS = 2000;

/** One change by the user. The first for an id that begins with `CUT` makes an episode of its range. */
export const EpisodeEdit = Type.Object({
  id: Type.String({ maxLength: 80 }),
  /** Its id, where sessions ran at once. */
  session: Type.Optional(Type.String()),
  fromNs: Time,
  toNs: Time,
  outcome: Type.Optional(Type.Enum(['success', 'failure', 'discard'])),
  task: Type.Optional(Type.String({ maxLength: MOST_TASK_CHARACTERS })),
});
export type EpisodeEdit = Static<typeof EpisodeEdit>;

export const CUT = 'cut-';

/** The id of an episode that an operator marked. */
export const markedId = (fromNs: number) => `marked-${fromNs}`;

/** The labels that the user has changed, by episode. */
export type Labels = Record<string, EpisodeEdit['outcome']>;

export type Outcome = NonNullable<EpisodeEdit['outcome']> | 'interrupted' | 'unlabelled';

export interface Episode extends TimeRange {
  /** The same in every copy and clip of its recording. */
  id: string;
  /** Such as `Episode 3`, `Range 1` or `Run 2`. */
  name: string;
  /** Of one that was marked while driving. */
  number?: number;
  /** Before any trimming. */
  whole: TimeRange;
  outcome: Outcome;
  task?: string;
  /** The source holds only a part of it. */
  isPartial?: boolean;
}

/** What a dataset would hold of an episode. */
export interface EpisodeReview {
  lengthS: number;
  /** Why it would be left out of a dataset. */
  fault?: string;
  /** Shares of its frames, from 0 to 1. */
  stale: number;
  clamped: number;
  idle: number;
  driven: number;
  /** How often the action swung out and straight back. */
  jerks: number;
  /** Its range without the idle ends, if it has any. */
  active?: TimeRange;
  /** A `data:` URL. */
  thumbnail?: string;
}

export const OUTCOME_WORDS: Record<Outcome, string> = {
  success: 'Success',
  failure: 'Failure',
  discard: 'Discarded',
  interrupted: 'Interrupted',
  unlabelled: 'Not labelled',
};

const NOTABLE_IDLE = 0.25;
const NOTABLE_JERKS_PER_S = 0.5;

export const asPercent = (share: number) => `${Math.max(1, Math.round(100 * share))}%`;

/** What is wrong with an episode that a dataset would still take. */
export const flawsOf = ({ stale, clamped, idle, jerks, lengthS }: EpisodeReview): string[] =>
  [
    stale > 0 && `${asPercent(stale)} stale`,
    clamped > 0 && `${asPercent(clamped)} clamped`,
    idle >= NOTABLE_IDLE && `${asPercent(idle)} idle`,
    jerks >= Math.max(2, NOTABLE_JERKS_PER_S * lengthS) && `${jerks} jerks`,
  ].filter((flaw) => flaw !== false);
