// The commands for files and for moving through time.
import { markRangeEnd, step, togglePause, togglePlay } from '../state/cursor.ts';
import { beginMarker, showDialog } from '../state/dialog.ts';
import { engine } from '../state/engine.ts';
import { chooseAndOpen, openPaths } from '../state/open-files.ts';
import { patchSource, sourceState } from '../state/source.ts';
import { showSource } from '../state/studio.ts';
import type { CommandList } from './command-list.ts';
import { SHORTCUTS } from './shortcuts.ts';
import { zoomAtCursor } from './timeline/lane-keys.ts';

export const fileCommands: CommandList = ({ studio, source, dock }) => [
  {
    id: 'open-file',
    title: 'Open a recording or log…',
    shortcut: 'CmdOrCtrl+Shift+O',
    run: () => chooseAndOpen(),
  },
  ...(studio?.recentFiles ?? []).map(({ path }) => ({
    id: `recent-${path}`,
    submenu: 'Open recent',
    title: path,
    keywords: `open recent ${path.replace(/[\\/]/g, ' ')}`,
    run: () => openPaths([path]),
  })),
  {
    id: 'add-file',
    title: 'Add a recording or log to this timeline…',
    run: source && dock && (() => chooseAndOpen(source.id)),
  },
  ...(studio?.sources ?? [])
    .filter(({ timeline }) => source && timeline !== source.timeline)
    .map((other) => ({
      id: `share-${other.id}`,
      title: `Add ${other.name} to this timeline`,
      run: source && dock && (() => engine.shareTimeline(other.id, source.id)),
    })),
  {
    id: 'library',
    title: 'Library',
    keywords: 'recordings recent',
    run: () => showSource(undefined),
  },
  {
    id: 'keep',
    title: 'Keep…',
    keywords: 'pin save name',
    run: dock && (() => showDialog({ kind: 'keep' })),
  },
  {
    id: 'export',
    title: 'Export…',
    shortcut: SHORTCUTS.export,
    keywords: 'mcap foxglove rerun trace csv parquet report',
    run: dock && (() => showDialog({ kind: 'export' })),
  },
  {
    id: 'review',
    title: 'Ask for a review…',
    keywords: 'awcp delegate agent annotate range',
    run: dock && (() => showDialog({ kind: 'review' })),
  },
  {
    id: 'settings',
    title: 'Settings…',
    shortcut: SHORTCUTS.settings,
    keywords: 'preferences operator name sound disk budget',
    run: () => showDialog({ kind: 'settings' }),
  },
];

export const timeCommands: CommandList = ({ source, dock, isLive }) => {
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
    {
      id: 'marker',
      title: 'Add a marker',
      shortcut: SHORTCUTS.marker,
      keywords: 'note',
      run: on(beginMarker),
    },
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
