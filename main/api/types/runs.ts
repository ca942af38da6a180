export type GroupKey =
  | 'agent'
  | 'agent.name'
  | 'agent.version'
  | 'world'
  | 'seed'
  | 'task'
  | 'outcome'
  | 'tag'
  | 'folder'
  | 'file';

export interface ScoreOptions {
  /** An expression for each name. */
  metrics?: Record<string, string>;
  /** A condition. Without one, a run succeeds if its outcome is `completed`. */
  success?: string;
  /** By default, `world` and `agent`. */
  by?: GroupKey[];
  /** The runs to hold these to. */
  baseline?: string | string[];
  signal?: AbortSignal;
}

type Scalar = number | boolean | string | null;

/** A session, or an episode between resets. */
export interface Run {
  id: string;
  file: string;
  /** `null` for another program's MCAP. */
  session: string | null;
  /** From 1 within its session. */
  episode: number;
  agent: { name: string | null; version: string | null };
  world: string | null;
  seed: number | null;
  task: string | null;
  started_at: string | null;
  from_s: number;
  to_s: number;
  /** In lockstep, this is simulated time. */
  length_s: number;
  outcome: 'completed' | 'failed' | 'e_stop' | 'lost' | 'unfinished' | 'shadow' | 'unknown';
  actions: number;
  failed_actions: number;
  findings: { errors: number; warnings: number };
  basis_age_ms: { median: number; max: number } | null;
  interventions: number;
  tags: string[];
  /** `null` if it could not be judged, which is no pass. */
  success: boolean | null;
  metrics: Record<string, Scalar | Scalar[]>;
  /** For each metric, the time in the file of the sample that decided it. */
  metric_times_s: Record<string, number>;
  worst_s: number;
  /** Why it was not judged, or a metric has no value. */
  problems: string[];
}

interface Tally {
  runs: number;
  successes: number;
}

export interface SuccessRate extends Tally {
  unjudged: number;
  success_rate: number;
  /** Wilson's, at 95%. */
  success_interval: [low: number, high: number];
}

export interface RunGroup extends SuccessRate {
  key: Partial<Record<GroupKey, string | number | null>>;
  label: string;
  /** `null` where no run has a number. */
  metrics: Record<
    string,
    (Record<'count' | 'mean' | 'min' | 'q1' | 'median' | 'q3' | 'max', number> & { sd: number | null }) | null
  >;
}

export interface ScoredRuns {
  runs: Run[];
  groups: RunGroup[];
  /** The files that could not be read at all, and those that lack records. */
  unreadable: { file: string; problem: string }[];
  damaged: { file: string; problem: string }[];
}

export interface Baseline extends ScoredRuns {
  /** Whether success has fallen by more than chance explains. */
  regressed: boolean;
  p_value: number;
  before: SuccessRate;
  now: SuccessRate;
  paired_seeds: number;
  unmatched_runs: number;
  changed_seeds: (Pick<Run, 'world' | 'task'> & {
    seed: number;
    change: 'worse' | 'better';
    before: Tally;
    now: Tally;
  })[];
  missing_seeds: number[];
}

export interface Scores extends ScoredRuns {
  /** Of each metric that has one. */
  units: Record<string, string>;
  baseline?: Baseline;
}
