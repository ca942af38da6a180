import { useState } from 'react';
import type { TimeRange } from '#shared/api/recordings.ts';
import type { Extent, Lanes } from '#shared/api/timeline.ts';
import { query, useWatch } from '../../state/query.ts';
import { patchSource, sourceState, useSourceInfo } from '../../state/source.ts';

const COLUMN_PX = 3;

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
      if (JSON.stringify(extent) !== JSON.stringify(sourceState(id).extent)) patchSource(id, { extent });
      if (isCurrent()) setLanes(answer);
    },
  );
  return lanes;
}
