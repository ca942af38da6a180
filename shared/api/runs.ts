// The Runs workspace, as it crosses between the engine and a window.
import Type, { type Static } from 'typebox';
import type { Problem } from '../base/problem.ts';
import type { Inspection, Typing } from '../expressions/inspection.ts';
import type { UpAxis } from '../model/up-axis.ts';
import type { FaultyFile, Run } from '../runs/run.ts';

/** What the user has set up. It is kept between launches. */
export const RunsSetup = Type.Object({
  /** A folder or a bucket. Absent: the library. */
  place: Type.Optional(Type.String()),
  metrics: Type.Array(Type.Object({ name: Type.String(), expression: Type.String() })),
  success: Type.Optional(Type.String()),
  by: Type.Array(Type.String()),
});
export type RunsSetup = Static<typeof RunsSetup>;

export interface ScoringStatus {
  /** Each scoring has its own. */
  id: number;
  phase: 'listing' | 'scoring' | 'done' | 'stopped' | 'failed';
  files: number;
  scoredFiles: number;
  problem?: Problem;
}

export interface ScoredRuns {
  /** That of the scoring. */
  id: number;
  /** A page of them, in the order in which they were scored, and how many there are by now. */
  runs: Run[];
  total: number;
  /** The first few. */
  faulty: FaultyFile[];
  faultyCount: number;
  units: [name: string, unit: string][];
}

export type RunRef = Pick<Run, 'file' | 'session' | 'episode'>;

/** An expression, or where a frame of the transform tree is. */
export type Traced = { expression: string; frame?: never } | { frame: string; expression?: never };

/** Something through one run, thinned to what can be drawn. */
export interface RunTrace {
  /** From the run's start, on the plot axis. */
  seconds: Float64Array;
  /** The same samples' times in the file. */
  timesNs: Float64Array;
  /** One for each element. NaN is a gap. */
  columns: Float64Array[];
  elements?: string[];
  unit?: string;
  /** When the first action of each type was submitted, as `seconds` count. */
  actions: [type: string, seconds: number][];
  problem?: Problem;
}

export const noTrace = (problem: RunTrace['problem']): RunTrace => ({
  ...{ seconds: new Float64Array(), timesNs: new Float64Array() },
  ...{ columns: [], actions: [], problem },
});

/** What a run has to offer to an overlay. */
export interface RunOffers {
  /** Expressions. */
  signals: string[];
  positions: string[];
  frames: string[];
  up?: UpAxis;
}

export interface RunsApi {
  runsSetup(): Promise<RunsSetup>;
  /** Saves it, and throws if a name or an expression is wrong in itself. */
  setRunsSetup(setup: RunsSetup): Promise<void>;
  /** Ends any scoring under way. Files that are as they were at the last one are not read again. */
  scoreRuns(setup: RunsSetup): void;
  stopScoring(): void;
  /** The last scoring's runs, from this number on. */
  scoredRuns(from: number): Promise<ScoredRuns>;
  tagRuns(ids: string[], tag: string, isOn: boolean): Promise<void>;
  runOffers(run: RunRef): Promise<RunOffers>;
  inspectInRun(run: RunRef, typing: Typing): Promise<Inspection>;
  /** A later call ends an earlier one. */
  traceRuns(runs: RunRef[], traced: Traced): Promise<RunTrace[]>;
}

export const MOST_OVERLAID_RUNS = 100;
