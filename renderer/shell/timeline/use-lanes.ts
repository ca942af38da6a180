import { useState } from 'react';
import type { SourceId } from '#shared/api/engine.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { Extent, Lanes } from '#shared/model/timeline.ts';
import { query, useWatch } from '../../sdk/query.ts';
import { patchSource, sourceState, useSourceInfo, type SourceState } from '../../sdk/source.ts';
import { isAtEnd, shifted } from '../../sdk/time-scale.ts';

export const COLUMN_PX = 3;

/** What the lanes are zoomed to once the source has grown to `extent`. */
export function viewAt(
  { view, cursor, extent: before }: SourceState,
  extent: TimeRange,
): TimeRange | undefined {
  const isFollowing = view && cursor === 'live' && (!before || isAtEnd(view, before));
  return isFollowing ? shifted(view, Math.max(0, extent.toNs - view.toNs)) : view;
}

export function noteExtent(id: SourceId, extent: Extent): void {
  const state = sourceState(id);
  if (JSON.stringify(extent) !== JSON.stringify(state.extent))
    patchSource(id, { extent, view: viewAt(state, extent) });
}

/**
 * Keeps the source's extent current, and returns its lanes over the range that `viewOf` picks from that.
 * Unlike a panel, the timeline shows what lies after the cursor too.
 */
export function useLanes(
  widthPx: number,
  key: unknown,
  viewOf: (extent: Extent) => TimeRange | undefined,
): Lanes | undefined {
  const { id, file } = useSourceInfo();
  const [lanes, setLanes] = useState<Lanes>();
  useWatch(
    [widthPx, key, file?.phase],
    { on: 'anything', intervalMs: 250, ignoresCursor: true },
    async (_, isCurrent) => {
      const extent = await query(id, 'extent', {}, 'live');
      const { fromNs, toNs } = viewOf(extent) ?? extent;
      const answer = await query(id, 'lanes', { fromNs, toNs, columns: widthPx / COLUMN_PX }, 'live');
      noteExtent(id, extent);
      if (isCurrent()) setLanes(answer);
    },
  );
  return lanes;
}
