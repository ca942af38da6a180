// What the window tells the engine about driving, and what it is told back beyond the records.
import type { Problem } from '../base/problem.ts';

export const STICK_AXES = ['left_x', 'left_y', 'right_x', 'right_y'] as const;
export const AXES = [...STICK_AXES, 'left_trigger', 'right_trigger'] as const;
export type Axis = (typeof AXES)[number];

/** Gamepad, keyboard and on-screen sticks at one moment. */
export interface InputSample {
  /** Sticks run from −1 to 1, with +x right and +y down; triggers from 0 to 1. */
  axes: Record<Axis, number>;
  /** Keys and buttons, by their `input_chunk` names, such as `KeyW` and `GamepadSouth`. */
  held: string[];
  /** Names the connected gamepad. */
  pad?: string;
  /** The browser does not know its layout and the user has not shown it, so nothing of it is read. */
  isPadUncalibrated?: boolean;
  hasFocus: boolean;
  /** The `ts_mono_ns` of the driving view's frame on screen, which may be older than the engine's newest. */
  shownNs?: number;
}

export const STOP_CAUSES = {
  operator: { isFault: false, text: 'The operator disarmed.' },
  'off-centre': { isFault: false, text: 'A control was off centre when it came into use.' },
  preempted: { isFault: false, text: 'Another action took the place of the drive.' },
  transferred: { isFault: false, text: 'Another session took the embodiment over.' },
  'session-ended': { isFault: false, text: 'The session ended.' },
  'world-reset': { isFault: false, text: 'The world was reset or restored.' },
  'focus-lost': { isFault: false, text: 'The window lost focus.' },
  'view-left': { isFault: false, text: 'The live driving view was no longer on screen.' },
  'pad-unplugged': { isFault: true, text: 'The gamepad was unplugged.' },
  'pad-uncalibrated': { isFault: true, text: 'A gamepad is not calibrated.' },
  'stale-input': {
    isFault: true,
    text: 'The controls were not read in time. If the window is slow, close the 3D view.',
  },
  'window-lost': { isFault: true, text: 'The window stopped responding.' },
  'stale-view': { isFault: true, text: 'The driving view went stale.' },
  'undecodable-view': { isFault: true, text: 'The driving view could not be decoded.' },
  'e-stop': { isFault: true, text: 'The world’s e-stop is engaged.' },
  'safe-state': { isFault: true, text: 'The world entered its safe state.' },
  'stream-lost': { isFault: true, text: 'The stream connection was lost.' },
  'control-lost': { isFault: true, text: 'The connection was lost. The world’s watchdog stops the machine.' },
  'action-ended': { isFault: true, text: 'The world refused or ended the drive.' },
} as const;
export type StopCause = keyof typeof STOP_CAUSES;

/** The causes that a window reports. The engine finds the others itself. */
export type DisarmCause = 'operator' | 'focus-lost' | 'view-left' | 'undecodable-view';

export type EpisodeMark = 'start' | 'success' | 'failure' | 'discard';
/** `interrupted`: the studio ended it, since control was lost or the world was reset. It is not a demonstration. */
export type EpisodeEnding = Exclude<EpisodeMark, 'start'> | 'interrupted';

export interface DriveReadings {
  /** The last setpoint or input slot that left. */
  sent?: Record<string, unknown>;
  /** One for each field of the mapping, in its order. */
  values: { sent?: number; measured?: number }[];
  /** Setpoints that the world limited or dropped since arming. */
  clampedCount: number;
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
  /** Present unless disarmed. */
  drive?: DriveReadings & {
    embodiment: string;
    isDeadmanHeld: boolean;
    isFast: boolean;
    inputAgeMs: number;
    viewAgeMs: number;
  };
}
