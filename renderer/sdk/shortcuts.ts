import { matchKeyBindingPress, parseKeybinding } from 'tinykeys';

export const SHORTCUTS = {
  palette: 'CmdOrCtrl+K',
  cancelAll: 'CmdOrCtrl+.',
  stopWorld: 'F4',
  step: 'CmdOrCtrl+]',
  pause: 'CmdOrCtrl+P',
  notices: 'F6',
  stepBack: 'F7',
  play: 'F8',
  stepForward: 'F9',
  release: 'F10',
  chooseSession: 'CmdOrCtrl+J',
  previousSession: 'Shift+F7',
  nextSession: 'Shift+F9',
  find: 'CmdOrCtrl+F',
  marker: 'CmdOrCtrl+B',
  export: 'CmdOrCtrl+E',
  settings: 'CmdOrCtrl+,',
  shortcuts: 'CmdOrCtrl+/',
  approve: 'CmdOrCtrl+Enter',
  deny: 'CmdOrCtrl+D',
};

const KEY_NAMES: Record<string, string> = {
  ' ': 'Space',
  Escape: 'Esc',
  ArrowUp: '↑',
  ArrowDown: '↓',
  ArrowLeft: '←',
  ArrowRight: '→',
};

export const shortcutLabel = (shortcut: string) =>
  KEY_NAMES[shortcut] ?? shortcut.replace('CmdOrCtrl+', navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl+');

/** In the spelling of tinykeys. */
export const bindingOf = (shortcut: string) => shortcut.replace('CmdOrCtrl', '$mod');

/** Only these go on while their key is held. A held F10 would otherwise release requests that nobody has seen. */
export const isRepeatable = (shortcut: string) =>
  [SHORTCUTS.step, SHORTCUTS.stepBack, SHORTCUTS.stepForward].includes(shortcut);

/** Other ways in which the same keys arrive. */
function variantsOf(shortcut: string, { key }: KeyboardEvent): string[] {
  const [, modifiers = '', last = ''] = /^(.*\+)?(.+)$/.exec(shortcut) ?? [];
  // Shift is the key for fast driving, and may be down at the very moment when the stop is needed.
  const whileFast = shortcut === SHORTCUTS.cancelAll ? [`${modifiers}Shift+Period`] : [];
  if (shortcut === SHORTCUTS.stopWorld)
    return ['Shift', 'Control', 'Control+Shift'].map((held) => `${held}+${last}`);
  // Many layouts need Shift for these, or have other signs on the digits' keys.
  if (/^\W$/.test(last)) return [`${modifiers}Shift+${last}`, ...whileFast];
  if (/^\d$/.test(last)) return [`${modifiers}Digit${last}`];
  // A layout without Latin letters has only the key's place to go by.
  return /^[A-Z]$/.test(last) && /^[^\p{Script=Latin}\P{L}]$/u.test(key) ? [`${modifiers}Key${last}`] : [];
}

export const isPressed = (shortcut: string, event: KeyboardEvent): boolean =>
  [shortcut, ...variantsOf(shortcut, event)]
    .flatMap((variant) => parseKeybinding(bindingOf(variant)))
    .some((press) => matchKeyBindingPress(event, press));

export const isTyping = ({ target }: Event) =>
  target instanceof HTMLElement &&
  (target.isContentEditable || target.matches('textarea, select, input:not([type="checkbox"])'));
