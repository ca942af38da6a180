// Learns a pad's layout from a person who pushes each control in turn.
import { STICK_AXES, TILT_AXES } from './input-sample.ts';
import { readingOf, type PadInput, type PadLayout, type RawPad } from './pad-layout.ts';

/** A hat reports its directions on one axis, and the nearest to rest is 0.57 away. */
const PUSHED = 0.5;
const RESTING = 0.25;
/** The most by which two readings of one direction of a hat differ. */
export const SAME_READING = 0.1;

type Step = readonly [control: string, request: string];

const DPAD_STEPS = (name: string): Step[] =>
  ['Up', 'Down', 'Left', 'Right'].map((way) => [
    `GamepadDpad${way}`,
    `Press ${way.toLowerCase()} on the ${name}`,
  ]);

/** These are asked for by their jobs in a proposed mapping. */
const JOB_STEPS: Step[] = [
  ['GamepadLeftBumper', 'Press the button for the dead-man'],
  ['GamepadRightBumper', 'Press the button for fast mode'],
  ['GamepadSouth', 'Press the button that closes a gripper'],
  ['GamepadNorth', 'Press the button that opens it'],
  ['GamepadStart', 'Press the button that starts an episode'],
  ['GamepadWest', 'Press the button that saves a success'],
  ['GamepadEast', 'Press the button that saves a failure'],
  ['GamepadSelect', 'Press the button that discards an episode'],
];

/** Every kind of device is read as a gamepad, so one mapping serves them all. */
export const CALIBRATION_STEPS = {
  gamepad: [
    ['left_x', 'Push the left stick right'],
    ['left_y', 'Pull the left stick down'],
    ['right_x', 'Push the right stick right'],
    ['right_y', 'Pull the right stick down'],
    ['left_trigger', 'Pull the left trigger'],
    ['right_trigger', 'Pull the right trigger'],
    ['GamepadLeftBumper', 'Press the left bumper'],
    ['GamepadRightBumper', 'Press the right bumper'],
    ['GamepadSouth', 'Press the bottom face button'],
    ['GamepadEast', 'Press the right face button'],
    ['GamepadWest', 'Press the left face button'],
    ['GamepadNorth', 'Press the top face button'],
    ['GamepadSelect', 'Press Select'],
    ['GamepadStart', 'Press Start'],
    ...DPAD_STEPS('D-pad'),
  ],
  joystick: [
    ['left_x', 'Push the stick right'],
    ['left_y', 'Pull the stick back'],
    ['right_x', 'Twist the stick clockwise'],
    ['right_y', 'Pull back a rocker or thumb stick that centres itself'],
    ...JOB_STEPS,
    ...DPAD_STEPS('hat'),
  ],
  puck: [
    ['left_x', 'Slide the cap right'],
    ['left_y', 'Slide the cap towards you'],
    ['right_y', 'Press the cap down'],
    ['right_x', 'Twist the cap clockwise'],
    ['tilt_x', 'Tilt the cap right'],
    ['tilt_y', 'Tilt the cap towards you'],
    ...JOB_STEPS,
    ['GamepadDpadLeft', 'Press the button that resets the world'],
    ['GamepadDpadDown', 'Press the button that redoes the last episode'],
    ['GamepadDpadRight', 'Press the button for the next group of joints'],
  ],
} satisfies Record<string, Step[]>;
export type DeviceKind = keyof typeof CALIBRATION_STEPS;

export interface Calibration {
  kind: DeviceKind;
  /** Every input of the pad, with its reading at rest. */
  inputs: Omit<PadInput, 'full'>[];
  /** An index into its kind's steps; past the last, it is complete. */
  step: number;
  layout: PadLayout;
  /** The input that has gone furthest in the push that is under way. */
  pushed?: PadInput;
  /** The last push was of a control that has a job already. */
  wasTaken?: boolean;
}

export const isStick = (name: string) => [...STICK_AXES, ...TILT_AXES].some((axis) => axis === name);
const travelOf = ({ rest, full }: PadInput) => Math.abs(full - rest);

/** The pad must be at rest. */
export function startCalibration(pad: RawPad, kind: DeviceKind = 'gamepad'): Calibration {
  const sources = [
    ...pad.axes.map((_, index) => ({ from: 'axis' as const, index })),
    ...pad.buttons.map((_, index) => ({ from: 'button' as const, index })),
  ];
  return {
    kind,
    inputs: sources.map((each) => ({ ...each, rest: readingOf(pad, each) ?? 0 })),
    step: 0,
    layout: {},
  };
}

export const skipStep = ({ kind, inputs, step, layout }: Calibration): Calibration => ({
  kind,
  inputs,
  step: step + 1,
  layout,
});

/** A stick has its axis to itself. Triggers and a hat's directions may share one. */
const isTaken = (layout: PadLayout, name: string, { from, index, full }: PadInput) =>
  Object.entries(layout).some(
    ([otherName, other]) =>
      other.from === from &&
      other.index === index &&
      (from === 'button' ||
        isStick(name) ||
        isStick(otherName) ||
        Math.abs(other.full - full) < 2 * SAME_READING),
  );

/** Takes one reading. A step is done when a control has been pushed and everything is at rest again. */
export function observePad(calibration: Calibration, pad: RawPad): Calibration {
  const { kind, inputs, step, layout, pushed } = calibration;
  const [name] = CALIBRATION_STEPS[kind][step] ?? [];
  const [furthest] = inputs
    .map((input) => ({ ...input, full: readingOf(pad, input) ?? input.rest }))
    .sort((a, b) => travelOf(b) - travelOf(a));
  if (name === undefined || !furthest) return calibration;
  if (travelOf(furthest) > (pushed ? travelOf(pushed) : PUSHED))
    return { kind, inputs, step, layout, pushed: furthest };
  if (!pushed || travelOf(furthest) > RESTING) return calibration;
  if (isTaken(layout, name, pushed)) return { kind, inputs, step, layout, wasTaken: true };
  return { kind, inputs, step: step + 1, layout: { ...layout, [name]: pushed } };
}
