import type { CommandContext, CommandEntry } from '../../sdk/commands.ts';
import { markRangeEnd, step, togglePause, togglePlay } from '../../sdk/cursor.ts';
import { showDialog } from '../../sdk/dialog.ts';
import { SHORTCUTS } from '../../sdk/shortcuts.ts';
import { patchSource, sourceState } from '../../sdk/source.ts';
import { zoomAtCursor } from './lane-keys.ts';

export const timeCommands = (
  { source, dock, isLive }: CommandContext,
  added: CommandEntry[],
): CommandEntry[] => {
  const on = (run: (id: string) => unknown) => source && dock && (() => run(source.id));
  return [
    {
      id: 'pause',
      title: isLive ? 'Pause the view' : 'Go live',
      shortcut: SHORTCUTS.pause,
      run: on(togglePause),
    },
    { id: 'play', title: 'Play or pause', shortcut: SHORTCUTS.play, run: on(togglePlay) },
    { id: 'step-back', title: 'Step back', shortcut: SHORTCUTS.stepBack, run: on((id) => step(id, -1)) },
    {
      id: 'step-forward',
      title: 'Step forward',
      shortcut: SHORTCUTS.stepForward,
      run: on((id) => step(id, 1)),
    },
    {
      id: 'find',
      title: 'Search and jump…',
      shortcut: SHORTCUTS.find,
      keywords: 'find tick line',
      run: on(() => showDialog({ kind: 'find' })),
    },
    ...added,
    { id: 'range-from', title: 'Start the range here', run: on((id) => markRangeEnd(id, 'fromNs')) },
    { id: 'range-to', title: 'End the range here', run: on((id) => markRangeEnd(id, 'toNs')) },
    {
      id: 'loop',
      title: 'Loop the range, or stop looping',
      run: on((id) => patchSource(id, { isLooping: !sourceState(id).isLooping })),
    },
    { id: 'zoom-in', title: 'Zoom the timeline in', run: on((id) => zoomAtCursor(id, 1 / 4)) },
    { id: 'zoom-out', title: 'Zoom the timeline out', run: on((id) => zoomAtCursor(id, 4)) },
  ];
};
