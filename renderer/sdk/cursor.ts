// Moving through a source. Playing is only a cursor that moves by itself, so it shows what seeking shows.
import type { SourceId } from '#shared/api/engine.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { Place } from '#shared/model/timeline.ts';
import { engine } from './engine.ts';
import { query } from './query.ts';
import { infoOf, patchSource, sourceState, useSources, type SourceState } from './source.ts';
import { attempt } from './studio.ts';

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
const PLAY_INTERVAL_MS = 33;

export const cursorNs = ({ cursor, extent, moment }: SourceState) =>
  cursor === 'live' ? Math.max(extent?.toNs ?? 0, moment?.atNs ?? 0) : cursor;

/** A zoomed view is carried along when the cursor leaves it. */
function viewAround(view: TimeRange | undefined, timeNs: number): TimeRange | undefined {
  if (!view || (timeNs >= view.fromNs && timeNs <= view.toNs)) return view;
  const spanNs = view.toNs - view.fromNs;
  const fromNs = Math.max(0, timeNs - spanNs / 4);
  return { fromNs, toNs: fromNs + spanNs };
}

/** A world must not be ticked on by someone who no longer sees its present. */
export function seek(id: SourceId, askedNs: number): void {
  const { cursor, extent, view } = sourceState(id);
  if (cursor === 'live' && infoOf(id)?.control) attempt(engine.stopTicking(id));
  const timeNs = Math.round(Math.max(extent?.fromNs ?? 0, askedNs));
  patchSource(id, { cursor: timeNs, view: viewAround(view, timeNs), posePick: undefined });
}

export function goTo(id: SourceId, { timeNs, action }: Pick<Place, 'timeNs' | 'action'>): void {
  patchSource(id, { isPlaying: false, ...(action && { selectedAction: action }) });
  seek(id, timeNs);
}

export const goLive = (id: SourceId) =>
  patchSource(id, { cursor: 'live', isPlaying: false, view: undefined });

export function togglePause(id: SourceId): void {
  const state = sourceState(id);
  if (state.cursor === 'live') seek(id, cursorNs(state));
  else goLive(id);
}

/** Goes to where a condition next begins to hold, or last did. */
export async function stepByWatch(id: SourceId, expression: string, direction: 1 | -1): Promise<void> {
  const args = { expression, aroundNs: cursorNs(sourceState(id)) };
  let found;
  do found = await query(id, 'watch', args, 'live');
  while (!found.isComplete && found.nextNs === undefined);
  const timeNs = direction > 0 ? found.nextNs : found.previousNs;
  if (timeNs !== undefined) goTo(id, { timeNs });
}

export async function step(id: SourceId, direction: 1 | -1): Promise<void> {
  const state = sourceState(id);
  const by = state.stepBy;
  if (typeof by === 'object' && 'watch' in by) {
    const watch = state.preferences?.watches?.find(({ name }) => name === by.watch);
    return watch && stepByWatch(id, watch.expression, direction);
  }
  const place = await query(id, 'step', { by, direction, fromNs: cursorNs(state) }, 'live');
  if (place) goTo(id, place);
}

/** Whether more may come, so that the end is somewhere to stay. */
export function isGrowing(id: SourceId): boolean {
  const phase = infoOf(id)?.file?.phase;
  return phase === undefined || phase === 'reading' || phase === 'following';
}

/** The end is followed, since a file may still be loading. It then no longer opens on a place of its own. */
export function goToEnd(id: SourceId): void {
  patchSource(id, { hasInitialCursor: true });
  goLive(id);
}

const players = new Map<SourceId, number>();

function advance(id: SourceId, elapsedMs: number): void {
  const state = sourceState(id);
  const { speed, range, isLooping, extent } = state;
  const nextNs = cursorNs(state) + elapsedMs * 1e6 * speed;
  const endNs = extent?.toNs ?? 0;
  if (isLooping && range) seek(id, nextNs > range.toNs || nextNs < range.fromNs ? range.fromNs : nextNs);
  else if (nextNs < endNs) seek(id, nextNs);
  else if (isGrowing(id)) goLive(id);
  else goTo(id, { timeNs: endNs });
}

export function togglePlay(id: SourceId): void {
  const state = sourceState(id);
  const isAtEnd = cursorNs(state) >= (state.extent?.toNs ?? 0);
  if (state.isPlaying || (state.cursor === 'live' && isGrowing(id))) {
    goTo(id, { timeNs: cursorNs(state) });
    return;
  }
  if (isAtEnd && !isGrowing(id)) seek(id, 0);
  patchSource(id, { isPlaying: true });

  let lastMs = performance.now();
  clearInterval(players.get(id));
  const timer = setInterval(() => {
    const nowMs = performance.now();
    if (sourceState(id).isPlaying) advance(id, nowMs - lastMs);
    else clearInterval(timer);
    lastMs = nowMs;
  }, PLAY_INTERVAL_MS);
  players.set(id, timer);
}

/** Moves one end of the chosen range to the cursor. */
export function markRangeEnd(id: SourceId, end: keyof TimeRange): void {
  const state = sourceState(id);
  const range = { fromNs: 0, toNs: 0, ...state.extent, ...state.range };
  range[end] = cursorNs(state);
  const { fromNs, toNs } = range;
  patchSource(id, { range: { fromNs: Math.min(fromNs, toNs), toNs: Math.max(fromNs, toNs) } });
}

// The budget must not take a range between its choosing and its keeping.
useSources.subscribe((now, before) => {
  for (const [id, { range }] of Object.entries(now))
    if (range?.fromNs !== before[id]?.range?.fromNs || range?.toNs !== before[id]?.range?.toNs)
      if (infoOf(id) && !infoOf(id)?.file) attempt(engine.chooseRange(id, range));
});
