// A scored run, as `runs --json`, the API and the window all have it. Programs rely on these keys.
import type { Problem } from '../base/problem.ts';

/** How it went by the protocol alone. `unknown` is that of another program's MCAP. */
export type RunOutcome = 'completed' | 'failed' | 'e_stop' | 'lost' | 'unfinished' | 'shadow' | 'unknown';

type Scalar = number | boolean | string | null;
export type MetricValue = Scalar | Scalar[];

export interface Run {
  /** The same in every copy of its recording. Tags are filed under it. */
  id: string;
  file: string;
  session: string | null;
  /** From 1 within its session. */
  episode: number;
  agent: { name: string | null; version: string | null };
  world: string | null;
  seed: number | null;
  task: string | null;
  started_at: string | null;
  /** Where it lies in its file. */
  from_s: number;
  to_s: number;
  /** In lockstep, this is simulated time. */
  length_s: number;
  outcome: RunOutcome;
  actions: number;
  failed_actions: number;
  findings: { errors: number; warnings: number };
  /** Of the actions that cite a basis, in streaming. */
  basis_age_ms: { median: number; max: number } | null;
  interventions: number;
  tags: string[];
  /** `null` if it could not be judged, which is no pass. */
  success: boolean | null;
  metrics: Record<string, MetricValue>;
  /** For each metric that one sample decides, that sample's time in the file. */
  metric_times_s: Record<string, number>;
  worst_s: number;
  /** Why it was not judged, or a metric has no value. */
  problems: string[];
}

/** A file that could not be read, or not all of it. */
export interface FaultyFile {
  file: string;
  problem: string;
}

export interface Scoring {
  metrics: { name: string; expression: string }[];
  /** Without one, a run succeeds if its outcome is `completed`. */
  success?: string;
}

export const RUN_LIMITS = {
  metrics: 32,
  nameCharacters: 64,
  tags: 16,
  files: 1_000_000,
  textCharacters: 500,
};

/** A metric's name is also a column's, in Parquet and SQL. */
export const isMetricName = (name: string) =>
  /^[A-Za-z]\w*$/.test(name) && name.length <= RUN_LIMITS.nameCharacters;

/** Those that a run has by itself, if its agent told of its calls to a model. */
const USAGE_METRICS = ['input_tokens', 'output_tokens', 'model_s'];

/** The user's own, and then those of the model that any of the runs has; without runs, all of those. */
export function metricNames(metrics: Scoring['metrics'], runs?: Run[]): string[] {
  const own = metrics.map(({ name }) => name);
  const isWanted = (name: string) =>
    !own.some((each) => each.toLowerCase() === name) &&
    (runs?.some((run) => Object.hasOwn(run.metrics, name)) ?? true);
  return [...own, ...USAGE_METRICS.filter(isWanted)];
}

/** A flag counts as 1 or 0. */
export function asNumber(value: MetricValue | undefined): number | undefined {
  if (typeof value === 'boolean') return Number(value);
  return typeof value === 'number' ? value : undefined;
}

/** A metric may have the name of something that every object has. */
export const metricOf = ({ metrics }: Run, name: string) =>
  Object.hasOwn(metrics, name) ? metrics[name] : undefined;

export const agentOf = ({ agent: { name, version } }: Pick<Run, 'agent'>) =>
  [name, version].filter(Boolean).join(' ');

/** One file's runs. */
export interface FileScore {
  runs: Run[];
  /** Why it could not be read, or what it lacks. */
  fault?: string;
  /** It was read, and has no session. */
  isEmpty?: boolean;
  /** By metric. */
  units: [name: string, unit: string][];
  /** For each expression: whether any run could work it out, or else why the first could not. */
  attempts: [expression: string, result: true | Problem][];
}
