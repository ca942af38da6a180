export const STOP_CAUSES = {
  operator: { isFault: false, text: 'The operator disarmed.' },
  'off-centre': { isFault: false, text: 'A control was off centre when it came into use.' },
  preempted: { isFault: false, text: 'Another action took the place of the drive.' },
  transferred: { isFault: false, text: 'Another session took the embodiment over.' },
  'session-ended': { isFault: false, text: 'The session ended.' },
  'world-reset': { isFault: false, text: 'The world was reset or restored.' },
  'focus-lost': { isFault: false, text: 'The window lost focus.' },
  'view-left': { isFault: false, text: 'The live driving view was no longer on screen.' },
  'pad-unplugged': { isFault: true, text: 'The gamepad was unplugged.' },
  'pad-uncalibrated': { isFault: true, text: 'A gamepad is not calibrated.' },
  'stale-input': {
    isFault: true,
    text: 'The controls were not read in time. If the window is slow, close the 3D view.',
  },
  'window-lost': { isFault: true, text: 'The window stopped responding.' },
  'stale-view': { isFault: true, text: 'The driving view went stale.' },
  'undecodable-view': { isFault: true, text: 'The driving view could not be decoded.' },
  'e-stop': { isFault: true, text: 'The world’s e-stop is engaged.' },
  'safe-state': { isFault: true, text: 'The world entered its safe state.' },
  'stream-lost': { isFault: true, text: 'The stream connection was lost.' },
  'control-lost': { isFault: true, text: 'The connection was lost. The world’s watchdog stops the machine.' },
  'action-ended': { isFault: true, text: 'The world refused or ended the drive.' },
} as const;
export type StopCause = keyof typeof STOP_CAUSES;

export type EpisodeMark = 'start' | 'success' | 'failure' | 'discard';
/** `interrupted`: the studio ended it, since control was lost or the world was reset. It is not a demonstration. */
export type EpisodeEnding = Exclude<EpisodeMark, 'start'> | 'interrupted';
