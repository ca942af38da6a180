export const STICK_AXES = ['left_x', 'left_y', 'right_x', 'right_y'] as const;
/** The two further axes of a 6-axis puck. */
export const TILT_AXES = ['tilt_x', 'tilt_y'] as const;
export const AXES = [...STICK_AXES, 'left_trigger', 'right_trigger', ...TILT_AXES] as const;
export type Axis = (typeof AXES)[number];

/** Gamepad, keyboard and on-screen sticks at one moment. */
export interface InputSample {
  /** Sticks run from −1 to 1, with +x right and +y down; triggers from 0 to 1. */
  axes: Record<Axis, number>;
  /** Keys and buttons, by their `input_chunk` names, such as `KeyW` and `GamepadSouth`. */
  held: string[];
  /** All the motion that the mouse has made under pointer lock, in counts. Absent without the lock. */
  mouse?: { x: number; y: number };
  /** Names the connected gamepad. */
  pad?: string;
  /** The browser does not know its layout and the user has not shown it, so nothing of it is read. */
  isPadUncalibrated?: boolean;
  hasFocus: boolean;
  /** The `ts_mono_ns` of the driving view's frame on screen, which may be older than the engine's newest. */
  shownNs?: number;
}
