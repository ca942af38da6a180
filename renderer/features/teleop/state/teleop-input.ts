// The operator's devices. They are read when asked, so a sample is never older than its question.
import type { Axis, InputSample } from '#shared/control/teleop/input-sample.ts';
import { InputReader } from '#shared/control/teleop/input.ts';
import type { PadLayout } from '#shared/control/teleop/pad-layout.ts';
import { engine } from '../../../sdk/engine.ts';
import { isTyping } from '../../../sdk/shortcuts.ts';
import { attempt } from '../../../sdk/studio.ts';

const reader = new InputReader();
const padLayouts = new Map<string, PadLayout>();
const keys = new Set<string>();
const screenButtons = new Set<string>();
let screenAxes: Partial<Record<Axis, number>> = {};

export const isShortcut = ({ ctrlKey, metaKey, altKey }: KeyboardEvent) => ctrlKey || metaKey || altKey;

export function moveScreenAxes(change: Partial<Record<Axis, number>>): void {
  screenAxes = { ...screenAxes, ...change };
}

export function holdScreenButton(name: string, isHeld: boolean): void {
  if (isHeld) screenButtons.add(name);
  else screenButtons.delete(name);
}

/** Browser mode may be served where the Gamepad API is withheld. */
export const firstPad = () =>
  'getGamepads' in navigator ? navigator.getGamepads().find((pad) => pad?.connected) : undefined;

export function readInput(shownNs?: number): InputSample {
  const pad = firstPad();
  return reader.read({
    pad,
    layout: padLayouts.get(pad?.id ?? ''),
    keys: [...keys, ...screenButtons],
    screen: screenAxes,
    hasFocus: document.hasFocus() && !document.hidden,
    shownNs,
  });
}

export async function keepPadLayout(padName: string, layout: PadLayout): Promise<void> {
  await engine.keepPadLayout(padName, layout);
  padLayouts.set(padName, layout);
}

attempt(
  engine
    .padLayouts()
    .then((kept) => Object.entries(kept).forEach(([name, layout]) => padLayouts.set(name, layout))),
);

// macOS sends no keyup for a key that is let go under Command, so a shortcut lets go of them all.
addEventListener(
  'keydown',
  (event) => (isTyping(event) || isShortcut(event) ? keys.clear() : keys.add(event.code)),
  true,
);
addEventListener('keyup', ({ code }) => keys.delete(code), true);
addEventListener('focusin', (event) => isTyping(event) && keys.clear(), true);
// A context menu takes the keyup too.
addEventListener('contextmenu', () => keys.clear(), true);
addEventListener('blur', () => {
  keys.clear();
  screenButtons.clear();
  screenAxes = {};
});
