// The operator's devices. They are read when asked, so a sample is never older than its question.
import type { Axis, InputSample } from '#shared/control/teleop/input-sample.ts';
import { InputReader } from '#shared/control/teleop/input.ts';
import type { PadLayout } from '#shared/control/teleop/pad-layout.ts';
import { desktop } from '../../../sdk/carrier.ts';
import { engine } from '../../../sdk/engine.ts';
import { isPressed, isTyping, SHORTCUTS } from '../../../sdk/shortcuts.ts';
import { attempt } from '../../../sdk/studio.ts';
import { isMouseLocked, readMouse } from './mouse-look.ts';
import { currentPad } from './pads.ts';

const reader = new InputReader();
const padLayouts = new Map<string, PadLayout>();
const keys = new Set<string>();
const screenButtons = new Set<string>();
let screenAxes: Partial<Record<Axis, number>> = {};

/** With the mouse locked, Control is the game's. Not in a browser, whose Ctrl+W closes the tab whatever a page does. */
export function isShortcut(event: KeyboardEvent): boolean {
  const isGameKey = desktop !== undefined && isMouseLocked() && !isPressed(SHORTCUTS.cancelAll, event);
  return (event.ctrlKey && !isGameKey) || event.metaKey || event.altKey;
}

export function moveScreenAxes(change: Partial<Record<Axis, number>>): void {
  screenAxes = { ...screenAxes, ...change };
}

export function holdScreenButton(name: string, isHeld: boolean): void {
  if (isHeld) screenButtons.add(name);
  else screenButtons.delete(name);
}

export function readInput(shownNs?: number): InputSample {
  const pad = currentPad();
  const { mouse, buttons } = readMouse();
  return reader.read({
    pad,
    layout: padLayouts.get(pad?.id ?? ''),
    keys: [...keys, ...screenButtons, ...buttons],
    mouse,
    screen: screenAxes,
    hasFocus: document.hasFocus() && !document.hidden,
    shownNs,
  });
}

/** What is known of the device that is read. */
export function describePad() {
  const pad = currentPad();
  return pad && { mapping: pad.mapping, layout: padLayouts.get(pad.id) };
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
