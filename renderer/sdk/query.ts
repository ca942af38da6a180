import { use, useEffect, useEffectEvent, useState } from 'react';
import type { Activity, SourceId } from '#shared/api/engine.ts';
import type { Cursor, QueryArgs, QueryName, QueryResult } from '#shared/api/queries.ts';
import { valueAt } from '#shared/base/json.ts';
import { engine, onActivity } from './engine.ts';
import { PanelVisibleContext, PinnedCursorContext } from './panel.ts';
import { infoOf, sourceIdOf, sourceState, useSourceInfo, useSources } from './source.ts';

/** When a live query is asked again. Moving the cursor always asks again. */
export interface Refresh {
  /** Control messages, frames of these channels, or anything at all, the passing of time included. */
  on: 'control' | 'anything' | readonly string[];
  /** The least time between two askings; the default suits text. */
  intervalMs?: number;
  /** For what shows the whole source: it is asked at the end, wherever the cursor is. */
  ignoresCursor?: boolean;
}

const DEFAULT_INTERVAL_MS = 100;
/** A view that is refreshed more often than this shows pictures or sound. */
const LEAST_SLOWED_INTERVAL_MS = 50;
const SLOW_INTERVAL_MS = 250;
const reducedMotion = matchMedia('(prefers-reduced-motion: reduce)');

export const query = <Name extends QueryName>(
  id: SourceId,
  name: Name,
  args: QueryArgs<Name>,
  cursor: Cursor,
) => engine.query(sourceIdOf(id), name, args, cursor) as Promise<QueryResult<Name>>;

function concerns(on: Refresh['on'], { channels, hasControl }: Activity): boolean {
  if (on === 'anything') return true;
  return on === 'control' ? hasControl : channels.some((channel) => on.includes(channel));
}

/** For a user who has asked for less motion, new frames wait to be shown together. Messages and driving never wait. */
const mayWait = ({ source, hasControl }: Activity, intervalMs: number) =>
  reducedMotion.matches &&
  !hasControl &&
  intervalMs >= LEAST_SLOWED_INTERVAL_MS &&
  sourceState(source).workspace !== 'teleop';

/**
 * Runs `pull` now and whenever its answer may have changed, one run at a time: a slow view skips frames and
 * never queues them. `pull` resolves with true to be run again at once. Returns the function that stops it.
 */
function watch(
  id: SourceId,
  { on, intervalMs = DEFAULT_INTERVAL_MS }: Refresh,
  pinned: Cursor | undefined,
  pull: (cursor: Cursor) => Promise<unknown>,
): () => void {
  const cursor = () => pinned ?? sourceState(id).cursor;
  let isStale = true;
  let isBusy = false;
  let isStopped = false;
  let slowTimer: number | undefined;

  const run = async () => {
    if (isBusy || isStopped || !isStale || document.hidden) return;
    [isBusy, isStale] = [true, false];
    const intervalPassed = new Promise((resolve) => setTimeout(resolve, intervalMs));
    if ((await pull(cursor())) === true) isStale = true;
    await intervalPassed;
    isBusy = false;
    void run();
  };
  const invalidate = () => {
    clearTimeout(slowTimer);
    [isStale, slowTimer] = [true, undefined];
    void run();
  };

  const stopActivity = onActivity((activity) => {
    const isNews = activity.isRevised || (cursor() === 'live' && concerns(on, activity));
    if (activity.source !== sourceIdOf(id) || !isNews) return;
    if (activity.isRevised || !mayWait(activity, intervalMs)) invalidate();
    else slowTimer ??= setTimeout(invalidate, SLOW_INTERVAL_MS - (Date.now() % SLOW_INTERVAL_MS));
  });
  const stopCursor = useSources.subscribe((now, before) => {
    if (pinned === undefined && now[id]?.cursor !== before[id]?.cursor) invalidate();
  });
  document.addEventListener('visibilitychange', invalidate);
  void run();
  return () => {
    isStopped = true;
    stopActivity();
    stopCursor();
    document.removeEventListener('visibilitychange', invalidate);
  };
}

/**
 * Keeps something outside React, such as a canvas, up to date with the cursor. It starts afresh when `key`
 * changes; `isCurrent` turns false for a run that has been overtaken. A failure goes to the error boundary.
 */
export function useWatch(
  key: unknown,
  refresh: Refresh,
  pull: (cursor: Cursor, isCurrent: () => boolean) => Promise<unknown>,
): void {
  const { id } = useSourceInfo();
  const isVisible = use(PanelVisibleContext);
  const heldAt = use(PinnedCursorContext);
  const pinned = refresh.ignoresCursor ? 'live' : heldAt;
  const [failure, setFailure] = useState<Error>();
  const onPull = useEffectEvent(pull);
  const currentRefresh = useEffectEvent(() => refresh);
  const identity = JSON.stringify([key, refresh]);

  useEffect(() => {
    if (!isVisible) return undefined;
    let isCurrent = true;
    const stop = watch(id, currentRefresh(), pinned, (cursor) =>
      onPull(cursor, () => isCurrent).catch((error: unknown) => {
        // A closed source refuses the queries that were on their way.
        if (isCurrent && infoOf(id)) setFailure(error instanceof Error ? error : new Error(String(error)));
      }),
    );
    return () => {
      isCurrent = false;
      stop();
    };
  }, [id, isVisible, identity, pinned]);

  if (failure) throw failure;
}

/** The answer to a query at the cursor. After `args` change it stays the old one until the new one comes. */
export function useQuery<Name extends QueryName>(
  name: Name,
  args: QueryArgs<Name>,
  refresh: Refresh,
): QueryResult<Name> | undefined {
  const { id } = useSourceInfo();
  const [result, setResult] = useState<QueryResult<Name>>();
  useWatch([name, args], refresh, async (cursor, isCurrent) => {
    const answer = await query(id, name, args, cursor);
    if (isCurrent()) setResult(() => answer);
    return valueAt(answer, ['isComplete']) === false;
  });
  return result;
}
