export const SHORTCUTS = {
  palette: 'CmdOrCtrl+K',
  cancelAll: 'CmdOrCtrl+.',
  step: 'CmdOrCtrl+]',
  pause: 'CmdOrCtrl+P',
  notices: 'F6',
  stepBack: 'F7',
  play: 'F8',
  stepForward: 'F9',
  release: 'F10',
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
