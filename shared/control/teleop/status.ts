// What the window tells the engine about driving, and what it is told back beyond the records.
import type { Problem } from '../../base/problem.ts';
import type { JogLimit } from '../../robots/jogging.ts';
import type { Group } from './mixing.ts';
import type { StopCause } from '../../data/drive-events.ts';

/** The causes that a window reports. The engine finds the others itself. */
export type DisarmCause = 'operator' | 'focus-lost' | 'view-left' | 'undecodable-view';

export interface DriveReadings {
  /** The last setpoint or input slot that left. */
  sent?: Record<string, unknown>;
  /** One for each field of the mapping, in its order. */
  values: { sent?: number; measured?: number }[];
  /** Setpoints that the world limited or dropped since arming. */
  clampedCount: number;
  /** What holds the jogged link back just now. */
  jogLimit?: JogLimit;
  /** The action's watchdog, less the longest recent pause between setpoints. */
  watchdogHeadroomMs?: number;
  rateHz: number;
}

export interface TeleopStatus {
  phase: 'disarmed' | 'arming' | 'armed';
  /** Why it last disarmed. */
  cause?: StopCause;
  /** That stop is still news: its cause has not passed, and neither has control, and nothing was sent since. */
  isStopCurrent?: boolean;
  /** What the world last refused or failed, be it the drive or a button's action. */
  problem?: Problem;
  /** The number of the episode being recorded. */
  episode?: number;
  /** The number of the last episode, if it was interrupted. */
  interruptedEpisode?: number;
  /** How many episodes are saved. */
  saved?: { successes: number; failures: number };
  /** The number of the episode that `redo` would discard. */
  lastSaved?: number;
  /** Disarmed, but the demonstration loop's buttons still work, and `start` arms again. */
  isStandingBy?: boolean;
  isResetting?: boolean;
  /** What the sticks are for, while armed. */
  group?: Group;
  /** Present unless disarmed. */
  drive?: DriveReadings & {
    embodiment: string;
    isDeadmanHeld: boolean;
    isFast: boolean;
    inputAgeMs: number;
    viewAgeMs: number;
  };
}
