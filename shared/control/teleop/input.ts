// Turns what devices report into one sample, and a stick's position into a command.
import { AXES, type Axis, type InputSample, STICK_AXES } from './input-sample.ts';
import { clamp } from '../../base/clamp.ts';
import { isStick, SAME_READING } from './calibration.ts';
import type { LoopStep, Mapping } from './mapping.ts';
import { padName, readingOf, type PadInput, type PadLayout, type RawPad } from './pad-layout.ts';

/** The on-screen dead-man, as a held button. */
export const SCREEN_DEADMAN = 'ScreenDeadman';

/** By index in the standard layout. The triggers have no name in `input_chunk`, where they are axes. */
const STANDARD_BUTTONS =
  'South East West North LeftBumper RightBumper LeftTrigger RightTrigger Select Start LeftStick RightStick DpadUp DpadDown DpadLeft DpadRight Home'.split(
    ' ',
  );

const STANDARD_TRIGGERS: Partial<Record<Axis, number>> = { left_trigger: 6, right_trigger: 7 };

const TRIGGER_BUTTONS = new Map([
  ['left_trigger', 'GamepadLeftTrigger'],
  ['right_trigger', 'GamepadRightTrigger'],
]);

const bounded = (value = 0) => (Number.isFinite(value) ? clamp(value, -1, 1) : 0);

interface Devices {
  pad?: RawPad | null;
  /** The user's calibration of that pad. A pad with the standard layout needs none. */
  layout?: PadLayout;
  /** `KeyboardEvent.code`s that are down, and on-screen buttons. Empty it when the window loses focus. */
  keys?: Iterable<string>;
  screen?: Partial<Record<Axis, number>>;
  mouse?: InputSample['mouse'];
  hasFocus: boolean;
  shownNs?: number;
}

function isDown(pad: RawPad, input: PadInput): boolean {
  const reading = readingOf(pad, input);
  if (reading === undefined) return false;
  // A hat has one reading for each direction, all on one axis.
  return (
    Math.abs(reading - input.full) <
    (input.from === 'axis' ? SAME_READING : Math.abs(input.full - input.rest) / 2)
  );
}

function pressedOn(pad: RawPad, layout: PadLayout): string[] {
  if (pad.mapping === 'standard')
    return pad.buttons.flatMap(({ pressed }, at) => (pressed ? `Gamepad${STANDARD_BUTTONS[at] ?? at}` : []));
  return Object.entries(layout).flatMap(([name, input]) => {
    const button = name.startsWith('Gamepad') ? name : TRIGGER_BUTTONS.get(name);
    return button && isDown(pad, input) ? button : [];
  });
}

/** The first of these buttons that the pad has, or else the first that is no pad's. */
export function handiestButton(buttons: string[], pad?: Pick<RawPad, 'mapping'>, layout: PadLayout = {}) {
  const calibrated = Object.keys(layout).map((name) => TRIGGER_BUTTONS.get(name) ?? name);
  const isOfPads = (name: string) => name.startsWith('Gamepad');
  const isOnPad = (name: string) =>
    pad?.mapping === 'standard' ? isOfPads(name) : calibrated.includes(name);
  return (pad && buttons.find(isOnPad)) ?? buttons.find((name) => !isOfPads(name));
}

/** Keep one for the life of the window: it remembers which triggers have been touched. */
export class InputReader {
  readonly #touched = new Set<Axis>();
  #pad: string | undefined;

  read({ pad: given, layout, keys = [], screen = {}, mouse, hasFocus, shownNs }: Devices): InputSample {
    const pad = given?.connected ? given : undefined;
    const name = pad && padName(pad);
    if (name !== this.#pad) this.#touched.clear();
    this.#pad = name;
    const axes = AXES.map((axis) => {
      const [ofPad, ofScreen] = [pad ? this.#axis(pad, axis, layout?.[axis]) : 0, bounded(screen[axis])];
      return [axis, Math.abs(ofScreen) > Math.abs(ofPad) ? ofScreen : ofPad];
    });
    return {
      axes: Object.fromEntries(axes) as InputSample['axes'],
      held: [...keys, ...(pad ? pressedOn(pad, layout ?? {}) : [])],
      mouse,
      pad: name,
      isPadUncalibrated: pad !== undefined && pad.mapping !== 'standard' && !layout,
      hasFocus,
      shownNs,
    };
  }

  #axis(pad: RawPad, axis: Axis, input: PadInput | undefined): number {
    const stick = STICK_AXES.findIndex((name) => name === axis);
    if (pad.mapping === 'standard')
      return bounded(stick >= 0 ? pad.axes[stick] : pad.buttons[STANDARD_TRIGGERS[axis] ?? -1]?.value);
    const reading = input && readingOf(pad, input);
    if (!input || reading === undefined) return 0;
    // An axis reads 0 until it is first touched, which for a trigger that rests at −1 is half pulled.
    if (reading !== 0) this.#touched.add(axis);
    const { rest, full } = input;
    // A push that stopped short must not make the control more sensitive.
    const travel = Math.sign(full - rest) * Math.max(1, Math.abs(full - rest));
    const share = this.#touched.has(axis) ? bounded((reading - rest) / travel) : 0;
    return isStick(axis) ? share : Math.max(0, share);
  }
}

/** Exactly 0 inside the dead zone, and from there without a step to ±1. */
export function shape(value: number, { deadZone, curve }: { deadZone: number; curve: number }): number {
  const beyond = (Math.abs(bounded(value)) - deadZone) / (1 - deadZone);
  return beyond > 0 ? Math.sign(value) * beyond ** curve : 0;
}

export const holdsAny = ({ held }: InputSample, names: readonly string[]) =>
  names.some((name) => held.includes(name));

export const isNewlyPressed = (before: InputSample, now: InputSample, names: readonly string[]) =>
  holdsAny(now, names) && !holdsAny(before, names);

/** Under the dead-man a thumb may slip, so the two steps that destroy something are not taken then. */
export function loopStepsPressed(
  { episodes, deadman }: Mapping,
  before: InputSample,
  now: InputSample,
): LoopStep[] {
  const steps: LoopStep[] = ['start', 'success', 'failure', 'discard'];
  if (!holdsAny(now, deadman)) steps.push('redo', 'reset');
  return steps.filter((step) => isNewlyPressed(before, now, episodes[step]));
}
