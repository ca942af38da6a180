// Files, the library, markers and exports, as they cross between processes.
import type { Problem } from '../base/problem.ts';
import type { TimeRange } from '../data/time-range.ts';
import type { Outcome } from '../model/outcome-counts.ts';
import type { RunLabels } from '../model/run-labels.ts';
import type { RobotBinding } from '../data/robot-binding.ts';

export interface LibraryEntry {
  id: string;
  /** The folder that holds it, which opens like a file. */
  path: string;
  world?: string;
  /** The last to hold anything in it. */
  holder?: { agent?: string; embodiments: string[] };
  runs?: RunLabels;
  /** It is of an approver's connection. */
  isShift?: boolean;
  /** The wall time of its timeline's zero, which a range that is kept from it shares. */
  epochMs?: number;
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

/** What the window needs in order to offer a format. */
export interface ExportFormat {
  id: string;
  title: string;
  suffix: string;
  about: string;
  /** It is a folder that many exports add to. */
  isDataset?: true;
  /** It holds the agent's reasoning, unless that is left out. */
  holdsReasoning?: true;
  /** It has nothing to write of another program's MCAP. */
  needsAwp?: true;
  needsManifest?: true;
  /** It holds one channel of these, which the request names. */
  oneChannelOf?: 'values' | 'pictures';
}

export interface DerivedColumn {
  name: string;
  expression: string;
}

export interface ExportRequest {
  format: ExportFormat['id'];
  path: string;
  /** Absent: all of it. */
  range?: Partial<TimeRange>;
  /** The id of the one session to write. Absent: all of them. */
  session?: string;
  /** For `csv`. It may be left out where there is only one JSON channel. */
  channel?: string;
  /** For `csv`: derived columns, beside those of `channel` if that is named. */
  signals?: DerivedColumn[];
  /** For `script`: conditions that it asserts at its end. */
  assertions?: string[];
  /** By channel: the user's own layout keys, which go over the channel's `schema`. */
  channelLayouts?: Record<string, Record<string, unknown>>;
  /** The user's own robots, which a clip carries in place of its source's. */
  robots?: RobotBinding[];
  /** Set it to false to leave out the agent's reasoning. */
  reasoning?: boolean;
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
