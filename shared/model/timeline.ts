// What the timeline and the replay panels ask of a source.
import type { ActionPhase } from '../awp/action-reducer.ts';
import type { TimeModel } from '../awp/schemas/common.ts';
import type { DecisionEvent } from '../data/decision.ts';
import type { EpisodeEnding } from '../data/drive-events.ts';
import type { TimeRange } from '../data/time-range.ts';
import type { Finding } from './finding.ts';

export const isAlarm = (event: string) =>
  ['e_stop_engaged', 'safe_state_entered', 'session_lost'].includes(event);

/** Names an action well enough to select it. */
export interface ActionRef {
  submittedNs: number;
  id: string;
}

/** Something to jump to. */
export interface Place {
  timeNs: number;
  label: string;
  action?: ActionRef;
}

/** What a source covers, and what relates its time to other clocks. */
export interface Extent extends TimeRange {
  /** The wall time of time 0: from the recorder's clock, or from the world's `clock_anchor`. */
  wall?: { zeroMs: number; from: 'recorder' | 'world' };
  /** `simulated` is the session clock of a lockstep log; a trace's time is `synthetic`. */
  time: 'arrival' | 'session' | 'simulated' | 'synthetic';
  /** Session clock = source time + `offsetNs`. */
  sessions: { id: string; openedNs: number; agent?: string; mode: TimeModel; offsetNs?: number }[];
  /** Whether the rules have passed over any payload, as they do to keep up with a live source. */
  samplesPayloads: boolean;
  /** Whether the agent has told of its reasoning. */
  hasReasoning: boolean;
  /** By when every channel has shown a frame. For a file of topics with nothing to watch, its end. */
  firstViewNs: number;
  firstFailure?: Place;
  /** Of a clip that carries markers, the one that was set last: most likely what it was cut for. */
  marker?: Place;
}

export interface ActionSpan extends ActionRef {
  type: string;
  steps: { state: ActionPhase; timeNs: number }[];
  /** Infinity while it is open. */
  endNs: number;
}

export interface Lanes extends TimeRange {
  /** For each column, how many frames came and how many were lost. */
  channels: { channel: string; frames: Float32Array; gaps: Float32Array }[];
  actions: ActionSpan[];
  /** Set in a shadow run, which has those of its recorded agent here. */
  driverActions?: ActionSpan[];
  approvals: (TimeRange & {
    action: ActionRef;
    type: string;
    outcome: 'pending' | 'approved' | 'refused';
    reason?: string;
  })[];
  decisions: ({ timeNs: number } & Pick<
    DecisionEvent,
    'decision' | 'type' | 'operator' | 'note' | 'result'
  >)[];
  /** `detail` is set for what the studio itself did. */
  events: { timeNs: number; event: string; detail?: string }[];
  findings: (Pick<Finding, 'rule' | 'severity' | 'title'> & { timeNs: number })[];
  /** Who held which embodiments. */
  control: (TimeRange & { agent?: string; embodiments: string[] })[];
  /** When a person drove, and the episodes that they demonstrated. */
  drives: (TimeRange & { embodiment: string; cause?: string })[];
  episodes: (TimeRange & { number: number; ending?: EpisodeEnding })[];
}

export type StepUnit = 'record' | 'tick' | 'action' | { channel: string };

export interface BasisFrame {
  channel: string;
  timeNs: number;
  seq: number;
  /** On the session clock, when the action was sent. */
  ageNs: number;
  /** `declared`: the action cites its stamp. `delivered`: it reached the agent. `produced`: it may not have. */
  standing: 'declared' | 'delivered' | 'produced';
  /** Set if the action cites it although a later one had arrived: how much later that was captured. */
  newerByNs?: number;
}

/** What an agent had to go on when it sent an action. */
export interface Basis {
  frames: BasisFrame[];
  /** The action cites a stamp that no frame of the source has. */
  isDeclaredMissing: boolean;
}
