// Which of a gamepad's numbered axes and buttons is which control, for a pad that the browser does not know.
import Type, { type Static } from 'typebox';

/** What is used of a browser's `Gamepad`. */
export interface RawPad {
  id: string;
  index: number;
  connected: boolean;
  mapping: string;
  axes: readonly number[];
  buttons: readonly { pressed: boolean; value: number }[];
}

/** One axis or button, with what it read when let go and when pushed all the way. */
const PadInput = Type.Object({
  from: Type.Enum(['axis', 'button']),
  index: Type.Integer({ minimum: 0 }),
  rest: Type.Number(),
  full: Type.Number(),
});
export type PadInput = Static<typeof PadInput>;

/** By the name of an axis, such as `left_x`, or of a button, such as `GamepadSouth`. One that is absent is never read. */
export type PadLayout = Record<string, PadInput>;
export const PadLayout = Type.Unsafe<PadLayout>({ type: 'object', additionalProperties: PadInput });

export function readingOf({ axes, buttons }: RawPad, { from, index }: Pick<PadInput, 'from' | 'index'>) {
  const button = buttons[index];
  const value = from === 'axis' ? axes[index] : button && (button.value || Number(button.pressed));
  return value !== undefined && Number.isFinite(value) ? value : undefined;
}

/** Tells two devices of one make apart. */
export const padName = ({ index, id }: RawPad) => `${index}:${id}`;

/** As a choice of device: none is read. */
export const NO_PAD = 'none';

/** The chosen one, also if it has come back under another index. Where it is not connected, the first. */
export function chosenAmong<Pad extends RawPad>(pads: Pad[], chosen = ''): Pad | undefined {
  if (chosen === NO_PAD) return undefined;
  const id = chosen.replace(/^\d+:/, '');
  return pads.find((pad) => padName(pad) === chosen) ?? pads.find((pad) => pad.id === id) ?? pads[0];
}
