import { expect, test } from 'vitest';
import { isPressed, SHORTCUTS } from './shortcuts.ts';

const keydown = (key, code, ...held) => ({ key, code, getModifierState: (name) => held.includes(name) });

test.for([
  ['as it is written', SHORTCUTS.cancelAll, keydown('.', 'Period', 'Control')],
  ['while Shift is held for fast driving', SHORTCUTS.cancelAll, keydown('>', 'Period', 'Control', 'Shift')],
  ['on a French keyboard', SHORTCUTS.cancelAll, keydown('.', 'Comma', 'Control', 'Shift')],
  ['where digits need Shift', 'CmdOrCtrl+1', keydown('&', 'Digit1', 'Control')],
  ['on a Russian keyboard', SHORTCUTS.palette, keydown('л', 'KeyK', 'Control')],
])('a shortcut is heard %s', ([, shortcut, event]) => {
  expect(isPressed(shortcut, event)).toBe(true);
});

test('a letter goes by what is printed on its key, and needs its modifier', () => {
  expect(isPressed(SHORTCUTS.export, keydown('e', 'KeyD', 'Control'))).toBe(true);
  expect(isPressed(SHORTCUTS.deny, keydown('e', 'KeyD', 'Control'))).toBe(false);
  expect(isPressed(SHORTCUTS.cancelAll, keydown('>', 'Period', 'Shift'))).toBe(false);
});
