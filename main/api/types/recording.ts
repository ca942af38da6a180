// Times that end in `_s` are seconds since the file's source began.
import type { CompareOptions, Comparison } from './comparison.ts';
import type { Decoding, FrameKind, RecordedFrame } from './frames.ts';
import type { Manifest, TimeModel } from './manifest.ts';

export interface InSession {
  /** The id of one session. Without it, the whole file. */
  session?: string;
}

/** Both ends are included. */
export interface InRange extends InSession {
  from_s?: number;
  to_s?: number;
}

/** Every result is plain data, and stays valid after `close`. */
export interface Recording {
  info(options?: InSession): Promise<RecordingInfo>;
  sessions(): Promise<Session[]>;
  /** The actions that were under way in the range, oldest first, each as it stood at the end of the range. */
  actions(options?: InRange): Promise<Action[]>;
  /** Where the agent, the world or the file broke the protocol's rules. */
  findings(options?: InSession): Promise<Finding[]>;
  /** The newest frame of a channel at a time, as the window would show it. */
  frameAt<As extends FrameKind = FrameKind>(
    channel: string,
    time_s: number,
    options?: InSession & Decoding<As>,
  ): Promise<RecordedFrame<As> | undefined>;
  /** A channel's frames, oldest first. They are read as they are needed, so any number fits in memory. */
  frames<As extends FrameKind = FrameKind>(
    channel: string,
    options?: InRange & Decoding<As>,
  ): AsyncIterable<RecordedFrame<As>>;
  /** `notes` say what the format could not hold. */
  export(options: ExportOptions): Promise<{ path: string; notes: string[] }>;
  /** Compares this run, A, with another file, B, as `diff` does. */
  compare(other: string | URL, options?: CompareOptions): Promise<Comparison>;
  /** Cancels what is under way. It may be called twice. */
  close(): Promise<void>;
}

export interface RecordingInfo {
  format: 'mcap' | 'foreign_mcap' | 'audit_record' | 'replay_bundle' | 'trace';
  /** False if the file was cut short, or a part of it could not be read. */
  complete: boolean;
  world: string | null;
  /** In RFC 3339. */
  started_at: string | null;
  from_s: number;
  to_s: number;
  /** True for a shadow run, of which no action or setpoint reached a world. */
  shadow: boolean;
  /** False for a log that has only the hashes of frames. */
  has_payloads: boolean;
  /** A topic of another program's MCAP has its message `type`, and a `problem` if it cannot be decoded. */
  channels: { name: string; modality: string | null; frames: number; type?: string; problem?: string }[];
  /** What is missing, a sentence each. */
  losses: string[];
  notes: string[];
  manifest: Manifest | null;
}

export interface Session {
  id: string;
  agent?: string;
  agent_version?: string;
  mode: TimeModel;
  /** `lost` if it ended without the world saying so. */
  state: 'ready' | 'active' | 'suspended' | 'closed' | 'lost';
  /** Empty for an observer. */
  embodiments: string[];
  /** The one that it was opened with. */
  seed?: number;
  task?: string;
  from_s: number;
  to_s: number;
}

/** `unknown` if the session was lost before the action had ended. One of a shadow run, which never ran, is `in_shadow` and then `shadow`. */
export type ActionState =
  | 'submitted'
  | 'unknown'
  | 'in_shadow'
  | 'shadow'
  | 'pending_approval'
  | 'accepted'
  | 'queued'
  | 'executing'
  | 'cancelling'
  | EndState;

export type EndState = 'completed' | 'failed' | 'rejected' | 'cancelled' | 'preempted';

export interface Action {
  /** Unique in its session. */
  id: string;
  type: string;
  state: ActionState;
  reason?: string;
  detail?: string;
  session: string;
  submitted_s: number;
  params: Record<string, unknown>;
  steps: { state: ActionState; time_s: number; tick?: number; reason?: string; detail?: string }[];
}

export interface Finding {
  /** The requirement, such as `AWP-LIF-001`. */
  rule: string;
  severity: 'error' | 'warning';
  side: 'agent' | 'world' | 'log';
  title: string;
  message: string;
  advice: string;
  /** The place of the first of `count` repeats. */
  line?: number;
  time_s: number;
  count: number;
  session?: string;
}

export interface ExportOptions extends InRange {
  format: 'mcap' | 'foxglove' | 'trace' | 'csv' | 'mp4' | 'parquet' | 'script' | 'report';
  /** The file to write; for `parquet`, the dataset's folder. */
  out: string;
  /** For `csv`: the JSON channel, if there are several. */
  channel?: string;
  /** For `csv`: derived columns, as expressions by their names. */
  signals?: Record<string, string>;
  /** For `script`: conditions that it asserts at its end. */
  assertions?: string[];
  /** Set it to false to leave the agent's reasoning out of `mcap`, `parquet` and `report`. */
  reasoning?: boolean;
  /** Replaces what is there. */
  force?: boolean;
  signal?: AbortSignal;
}
