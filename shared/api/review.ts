// Sending an excerpt to a remote agent over AWCP, and what comes back.
import { isCleartext } from '../base/cleartext.ts';
import { formatBytes } from '../base/format.ts';
import type { Problem } from '../base/problem.ts';
import type { Marker } from '../data/marker.ts';
import type { TimeRange } from '../data/time-range.ts';

export const DEFAULT_QUESTION = 'What went wrong here, and why?';
export const DEFAULT_LEASE_S = 900;
export const MAX_QUESTION_CHARACTERS = 4000;
/** AWCP's reference executor takes a request of 100 kB, which is this much ZIP in base64. */
export const STOCK_ARCHIVE_BYTES = 75_000;

export interface ExcerptChoices {
  /** Absent: all of it. */
  range?: Partial<TimeRange>;
  /** Absent: all of them, which must not overlap. */
  session?: string;
  hasObservations: boolean;
  hasPictures: boolean;
  hasReasoning?: boolean;
}

/** All that leaves the machine with the question. */
export interface ExcerptListing {
  range: TimeRange;
  files: { name: string; bytes: number }[];
  archiveBytes: number;
  /** The archive's SHA-256. A request names it, so that what is sent is what was shown. */
  checksum: string;
  /** What the question is followed by. */
  instructions: string;
  /** What could not be included, a sentence each. */
  notes: string[];
}

export interface ReviewRequest {
  executor: string;
  token?: string;
  question: string;
  leaseS: number;
}

export interface ReviewProgress {
  message: string;
  /** From 0 to 1, if the executor says. */
  share?: number;
}

export interface ReviewAnswer {
  summary: string;
  /** They are only proposed. */
  markers: Marker[];
  /** What was left out, a sentence each. */
  notes: string[];
}

/** A source has one review at a time. */
export interface Review {
  source: string;
  /** The executor's host and port. */
  reviewer: string;
  question: string;
  progress: ReviewProgress;
  /** It was cancelled with its source, and cannot be tried again. */
  isSourceClosed?: boolean;
  outcome?: { answer: ReviewAnswer } | { problem: Problem };
}

export interface ReviewApi {
  /** Makes the excerpt that `sendReview` would send. Nothing leaves the machine. */
  prepareExcerpt(source: string, choices: ExcerptChoices): Promise<ExcerptListing>;
  /** Without a name, the whole ZIP. */
  excerptFile(source: string, name?: string): Uint8Array<ArrayBuffer>;
  /** Progress and the outcome come with the state. */
  sendReview(source: string, checksum: string, request: ReviewRequest): void;
  acceptReview(source: string, markerIds: string[]): Promise<void>;
  /** Its outcome then says whether the executor confirmed that. */
  cancelReview(source: string): void;
  /** Cancels it if it is still running. */
  dismissReview(source: string): void;
}

/** What a person should know before an excerpt goes. */
export const reviewWarnings = ({ archiveBytes }: ExcerptListing, executor: string): string[] =>
  [
    isCleartext(executor) && 'Over http://, anyone on the way to that machine can read it.',
    archiveBytes > STOCK_ARCHIVE_BYTES &&
      `AWCP’s reference executor refuses more than about ${formatBytes(STOCK_ARCHIVE_BYTES)}. Others may take it.`,
  ].filter((warning) => warning !== false);
