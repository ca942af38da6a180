export interface CompareOptions {
  /** How far apart two numbers may be. The default is 0 in lockstep. In streaming it is 0.0001, and more for signals. */
  tolerance?: number;
  /** Expressions to compare as well, such as `norm(proprio.v_mps)`. */
  signals?: string[];
  ignore_channels?: string[];
  /** The session of A, and that of B, in files that hold several. */
  session?: string;
  other_session?: string;
}

export interface Difference {
  kind: 'missing' | 'params' | 'outcome' | 'frame' | 'setpoint' | 'signal';
  detail: string;
  channel?: string;
  /** Where numbers alone differ, by how much. */
  gap?: number;
}

export interface ComparedAction {
  id: string;
  state: string;
  reason?: string;
  detail?: string;
  submitted_s: number;
  duration_s?: number;
  ticks?: number;
}

/** What `diff --json` prints. */
export interface Comparison {
  /** Whether there is no difference, and neither run has lost records. */
  same: boolean;
  complete: boolean;
  tolerance: number;
  losses: { run: 'a' | 'b'; detail: string }[];
  /** `row` is an index into `actions`. */
  first_divergence:
    | (Difference & { subject: string; row?: number; tick?: number; a_s: number; b_s: number })
    | null;
  actions: { type: string; a: ComparedAction | null; b: ComparedAction | null; differences: Difference[] }[];
  /** These count frames. */
  channels: {
    channel: string;
    compared: number;
    differing: number;
    inconclusive: number;
    unmatched: number;
  }[];
  /** These count actions. */
  signals: { channel: string; compared: number; differing: number }[];
  notes: string[];
}
