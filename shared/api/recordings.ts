// Files, the library, markers and exports, as they cross between processes.
import Type, { type Static } from 'typebox';
import type { Problem } from '../base/problem.ts';
import type { LogFormat } from '../data/records.ts';

/** Both ends are included. */
export interface TimeRange {
  fromNs: number;
  toNs: number;
}

export const MAX_NOTE_CHARACTERS = 2000;

export const Marker = Type.Object({
  id: Type.String(),
  timeNs: Type.Number({ minimum: 0 }),
  note: Type.String({ maxLength: MAX_NOTE_CHARACTERS }),
  createdAt: Type.String(),
  /** Set where a reviewer wrote it: the executor's host and port. */
  author: Type.Optional(Type.String()),
});
export type Marker = Static<typeof Marker>;

/** A reviewer's note is never passed off as the user's own. */
export const signedNote = ({ note, author }: Pick<Marker, 'note' | 'author'>) =>
  author === undefined ? note : `${note} (reviewer at ${author})`;

export interface ChainStatus {
  status: 'intact' | 'broken' | 'absent';
  /** The first line whose `prev_hash` does not match. */
  line?: number;
}

/** What reading a file has shown of its soundness. */
export interface Integrity {
  /** The file ends where its writer ended it, and all of it could be read. */
  isComplete: boolean;
  /** Whether it lacks more than its end. */
  isDamaged: boolean;
  chain: ChainStatus;
  /** The first thousand of the lines that could not be read. */
  skippedLines: number[];
  /** How many payloads were checked against their hashes, and the first thousand lines where that failed. */
  payloads: { checked: number; mismatchedLines: number[] };
  /** What else is missing, a sentence each, with its place. */
  losses: string[];
  /** What else a reader must know and is no fault, a sentence each. */
  notes: string[];
  /** Set on a clip of a log: that log's class, and what its chain was if the clip says. */
  clipOf?: { format: LogFormat; chain?: ChainStatus };
}

export interface FileStatus extends Integrity {
  path: string;
  name: string;
  /** Absent until it is known. */
  format?: 'mcap' | LogFormat;
  /** `following` has been read to its end, and has grown since it was opened. `stopped` was cancelled. */
  phase: 'reading' | 'read' | 'following' | 'stopped' | 'failed';
  readBytes: number;
  totalBytes: number;
  problem?: Problem;
}

export const Outcome = Type.Object({
  actions: Type.Integer(),
  failed: Type.Integer(),
  eStops: Type.Integer(),
  takeovers: Type.Integer(),
  decisions: Type.Optional(Type.Integer()),
});
export type Outcome = Static<typeof Outcome>;

export interface LibraryEntry {
  id: string;
  /** The folder that holds it, which opens like a file. */
  path: string;
  world?: string;
  /** The last to hold anything in it. */
  holder?: { agent?: string; embodiments: string[] };
  /** It is of an approver's connection. */
  isShift?: boolean;
  startedMs: number;
  durationNs: number;
  bytes: number;
  outcome?: Outcome;
  /** `interrupted` was being written when its studio died. */
  state: 'recording' | 'closed' | 'interrupted';
  /** The name that it is kept under. */
  keptAs?: string;
  /** The studio kept it by itself, around an incident. */
  isAutomatic?: boolean;
}

export interface LibraryView {
  entries: LibraryEntry[];
  budgetBytes: number;
  /** What counts against the budget, what the user has kept, and what the studio has kept within its quota. */
  unkeptBytes: number;
  keptBytes: number;
  incidentBytes: number;
  incidentQuotaBytes: number;
}

/** A change that may delete history. */
export type LibraryChange =
  | { kind: 'budget'; bytes: number }
  | { kind: 'unkeep' | 'delete'; recordingId: string };

export interface Deletion {
  bytes: number;
  /** How many recordings go, and how many lose their start. */
  whole: number;
  shortened: number;
  /** How many markers point into what goes. */
  markers: number;
}

export const DEFAULT_BUDGET_BYTES = 10e9;
export const MIN_BUDGET_BYTES = 100e6;

export const EXPORT_FORMATS = {
  mcap: { title: 'Recording', suffix: '.mcap', about: 'A clip that the studio opens like any recording.' },
  foxglove: {
    title: 'Foxglove and Rerun',
    suffix: '.foxglove.mcap',
    about: 'MCAP in Foxglove’s schemas: images, clouds, transforms and JSON.',
  },
  trace: { title: 'Wire trace', suffix: '.jsonl', about: 'The protocol’s trace format, a message a line.' },
  csv: { title: 'CSV', suffix: '.csv', about: 'One JSON channel, a row a frame and a column a value.' },
  parquet: {
    title: 'Parquet dataset',
    suffix: '',
    about: 'A folder with two tables, actions and steps. Many sessions can share it.',
  },
  report: {
    title: 'Incident report',
    suffix: '.html',
    about: 'One page with hashes, actions, findings, notes and stills.',
  },
};
export type ExportFormat = keyof typeof EXPORT_FORMATS;

export interface ExportRequest {
  format: ExportFormat;
  path: string;
  /** Absent: all of it. */
  range?: Partial<TimeRange>;
  /** The id of the one session to write. Absent: all of them. */
  session?: string;
  /** For `csv`. It may be left out where there is only one JSON channel. */
  channel?: string;
  /** By channel: the user's own layout keys, which go over the channel's `schema`. */
  channelLayouts?: Record<string, Record<string, unknown>>;
  /** The user has agreed to replace what is at `path`. */
  mayReplace?: boolean;
}

export interface ExportJob {
  id: string;
  title: string;
  path: string;
  /** From 0 to 1. */
  progress: number;
  /** Set once it has ended. `notes` say what could not be exported. */
  outcome?: { notes: string[] } | { problem: Problem };
}
