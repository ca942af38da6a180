import type { SourceId } from '#shared/api/engine.ts';
import { goTo, goToEnd, markRangeEnd, step, togglePlay } from '../../sdk/cursor.ts';
import { patchSource, sourceState } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { zoomed } from '../../sdk/time-scale.ts';

export function zoomAtCursor(id: SourceId, factor: number): void {
  const state = sourceState(id);
  const whole = state.extent;
  if (!whole) return;
  const aboutNs = state.cursor === 'live' ? whole.toNs : state.cursor;
  patchSource(id, { view: zoomed(state.view ?? whole, whole, aboutNs, factor) });
}

/** What the keys do while the lanes have the focus. The shortcut sheet lists these. */
export const LANE_KEYS: { does: string; keys: string[]; run: (id: SourceId, key: string) => void }[] = [
  { does: 'Play or pause', keys: [' '], run: togglePlay },
  {
    does: 'Step back or forward',
    keys: ['ArrowLeft', 'ArrowRight'],
    run: (id, key) => attempt(step(id, key === 'ArrowLeft' ? -1 : 1)),
  },
  {
    does: 'Go to the start or the end',
    keys: ['Home', 'End'],
    run: (id, key) => (key === 'Home' ? goTo(id, { timeNs: 0 }) : goToEnd(id)),
  },
  {
    does: 'Zoom in or out',
    keys: ['+', '=', '-'],
    run: (id, key) => zoomAtCursor(id, key === '-' ? 4 : 1 / 4),
  },
  { does: 'Show it all', keys: ['0'], run: (id) => patchSource(id, { view: undefined }) },
  {
    does: 'Start or end the range',
    keys: ['[', ']'],
    run: (id, key) => markRangeEnd(id, key === '[' ? 'fromNs' : 'toNs'),
  },
  {
    does: 'Clear the range',
    keys: ['Escape'],
    run: (id) => patchSource(id, { range: undefined, isLooping: false }),
  },
];
