export const SHORTCUTS = {
  palette: 'CmdOrCtrl+K',
  cancelAll: 'CmdOrCtrl+.',
  step: 'CmdOrCtrl+]',
  pause: 'CmdOrCtrl+P',
  stepBack: 'F7',
  play: 'F8',
  stepForward: 'F9',
  release: 'F10',
  find: 'CmdOrCtrl+F',
  marker: 'CmdOrCtrl+B',
  export: 'CmdOrCtrl+E',
};

export const shortcutLabel = (shortcut: string) =>
  shortcut.replace('CmdOrCtrl+', navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl+');
