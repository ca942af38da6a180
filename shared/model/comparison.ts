// How two runs, A and B, differ. Each time is a time of the run that it belongs to.
import type { ActionPhase } from '../awp/action-reducer.ts';

export type TimePair = [aNs: number, bNs: number];

export interface ComparedAction {
  id: string;
  submittedNs: number;
  endedNs?: number;
  state: ActionPhase;
  reason?: string;
  detail?: string;
  /** From submission to end: real time in streaming, ticks in lockstep. A wire trace has no real time. */
  durationNs?: number;
  ticks?: number;
  /** As JSON, where a shadow run is compared with its own driver and they are short enough to show. */
  params?: string;
}

export interface Difference {
  kind: 'missing' | 'params' | 'outcome' | 'frame' | 'setpoint' | 'signal';
  detail: string;
  /** Where numbers alone differ, by how much at most. */
  gap?: number;
  channel?: string;
  /** Where a setpoint or a signal is furthest apart. */
  at?: TimePair;
}

/** An action of both runs, or of one. */
export interface ActionRow {
  type: string;
  a?: ComparedAction;
  b?: ComparedAction;
  differences: Difference[];
}

export interface Divergence extends Difference {
  /** The action's type, or the channel. */
  subject: string;
  at: TimePair;
  /** The index of its row, or its tick. */
  row?: number;
  tick?: number;
}

export interface ChannelComparison {
  channel: string;
  /** The ticks, or frames of one session, that both runs hold, and how many of those differ. */
  compared: number;
  differing: number;
  /** Those that only one run holds. */
  unmatched: number;
  /** Of those compared: where only hashes are known, and they may differ by an action's id alone. */
  inconclusive: number;
}

export interface ComparisonOptions {
  /** How far apart two numbers may be. The default depends on the time model. */
  tolerance?: number;
  /** Expressions to compare as well. */
  signals?: string[];
  ignoredChannels?: string[];
  /** A and B are one shadow run: A is its recorded agent, and B its own. */
  isAgainstDriver?: boolean;
}

export interface Comparison {
  /** That which was asked for, or the default. */
  tolerance: number;
  /** Absent if what could be read of the runs is the same. Timing alone never makes them differ. */
  first?: Divergence;
  /** What either run lacks. Without `isDamage` it only ends early. */
  losses: { run: 'A' | 'B'; detail: string; isDamage: boolean }[];
  rows: ActionRow[];
  channels: ChannelComparison[];
  /** In how many actions a channel's setpoints or signals were compared, and in how many they differ. */
  signals: { channel: string; compared: number; differing: number }[];
  /** What could not be compared, a sentence each. */
  notes: string[];
  /** Moments that correspond, rising in both runs. */
  anchors: TimePair[];
}

/** A comparison has a row for each action. As bytes, it passes through the wire thread without holding that up. */
export interface PackedComparison {
  json: Uint8Array;
}

export const packComparison = (comparison: Comparison): PackedComparison => ({
  json: new TextEncoder().encode(JSON.stringify(comparison)),
});

export const unpackComparison = ({ json }: PackedComparison) =>
  JSON.parse(new TextDecoder().decode(json)) as Comparison;
