// Turns what devices report into one sample, and a stick's position into a command.
import { AXES, STICK_AXES, type Axis, type InputSample } from '../api/teleop.ts';
import { clamp } from '../clamp.ts';

/** What is used of a browser's `Gamepad`. */
export interface RawPad {
  id: string;
  index: number;
  connected: boolean;
  mapping: string;
  axes: readonly number[];
  buttons: readonly { pressed: boolean; value: number }[];
}

/** The on-screen dead-man, as a held button. */
export const SCREEN_DEADMAN = 'ScreenDeadman';

/** By index in the standard layout. The triggers have no name in `input_chunk`, where they are axes. */
const STANDARD_BUTTONS =
  'South East West North LeftBumper RightBumper LeftTrigger RightTrigger Select Start LeftStick RightStick DpadUp DpadDown DpadLeft DpadRight Home'.split(
    ' ',
  );
/** A pad that the browser does not know is read as Linux reports an Xbox pad. */
const RAW_BUTTONS =
  'South East West North LeftBumper RightBumper Select Start Home LeftStick RightStick'.split(' ');
const RAW_AXES = ['left_x', 'left_y', 'left_trigger', 'right_x', 'right_y', 'right_trigger'] as const;

const bounded = (value = 0) => (Number.isFinite(value) ? clamp(value, -1, 1) : 0);

interface Devices {
  pad?: RawPad | null;
  /** `KeyboardEvent.code`s that are down, and on-screen buttons. Empty it when the window loses focus. */
  keys?: Iterable<string>;
  screen?: Partial<Record<Axis, number>>;
  hasFocus: boolean;
  shownNs?: number;
}

/** Keep one for the life of the window: it remembers which triggers have been touched. */
export class InputReader {
  readonly #touched = new Set<Axis>();
  #pad: string | undefined;

  read({ pad: given, keys = [], screen = {}, hasFocus, shownNs }: Devices): InputSample {
    const pad = given?.connected ? given : undefined;
    const name = pad && `${pad.index}:${pad.id}`;
    if (name !== this.#pad) this.#touched.clear();
    this.#pad = name;
    const buttons = pad?.mapping === 'standard' ? STANDARD_BUTTONS : RAW_BUTTONS;
    const pressed = (pad?.buttons ?? []).flatMap(({ pressed }, at) =>
      pressed ? `Gamepad${buttons[at] ?? at}` : [],
    );
    const axes = AXES.map((axis) => {
      const [ofPad, ofScreen] = [pad ? this.#axis(pad, axis) : 0, bounded(screen[axis])];
      return [axis, Math.abs(ofScreen) > Math.abs(ofPad) ? ofScreen : ofPad];
    });
    return {
      axes: Object.fromEntries(axes) as InputSample['axes'],
      held: [...keys, ...pressed],
      pad: name,
      hasFocus,
      shownNs,
    };
  }

  #axis({ mapping, axes, buttons }: RawPad, axis: Axis): number {
    const stick = STICK_AXES.findIndex((name) => name === axis);
    if (mapping === 'standard')
      return bounded(stick >= 0 ? axes[stick] : buttons[axis === 'left_trigger' ? 6 : 7]?.value);
    const value = bounded(axes[RAW_AXES.indexOf(axis)]);
    if (stick >= 0) return value;
    // Such a trigger rests at −1, but reads 0, which is half pulled, until it is first touched.
    if (value !== 0) this.#touched.add(axis);
    return this.#touched.has(axis) ? (value + 1) / 2 : 0;
  }
}

/** Exactly 0 inside the dead zone, and from there without a step to ±1. */
export function shape(value: number, { deadZone, curve }: { deadZone: number; curve: number }): number {
  const beyond = (Math.abs(bounded(value)) - deadZone) / (1 - deadZone);
  return beyond > 0 ? Math.sign(value) * beyond ** curve : 0;
}

export const holdsAny = ({ held }: InputSample, names: readonly string[]) =>
  names.some((name) => held.includes(name));
