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
}

export interface Difference {
  kind: 'missing' | 'params' | 'outcome' | 'frame';
  detail: string;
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
  /** The index of its row, or its channel and tick. */
  row?: number;
  channel?: string;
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

export interface Comparison {
  /** Absent if what could be read of the runs is the same. Timing alone never makes them differ. */
  first?: Divergence;
  /** What either run lacks. Without `isDamage` it only ends early. */
  losses: { run: 'A' | 'B'; detail: string; isDamage: boolean }[];
  rows: ActionRow[];
  channels: ChannelComparison[];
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
