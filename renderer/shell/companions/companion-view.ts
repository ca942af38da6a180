// A companion is another source on the timeline of the one on screen. Its panels there read a view of it, which has
// an id of its own, and so its own cursor, selection and drawn frames: none of them reaches either source.
import { useEffect, useMemo } from 'react';
import { create } from 'zustand';
import type { SourceId, SourceInfo } from '#shared/api/engine.ts';
import { momentIn, type OtherMoment } from '#shared/model/alignment.ts';
import { cursorNs, isGrowing } from '../../sdk/cursor.ts';
import { alignmentOf } from '../../sdk/shared-timeline.ts';
import { sourceState, viewIdOf } from '../../sdk/source.ts';

/** How many panels each view has. */
export const usePanelCounts = create<Record<SourceId, number | undefined>>(() => ({}));

export function useCountAsPanel(viewId: SourceId): void {
  useEffect(() => {
    const add = (change: number) =>
      usePanelCounts.setState((counts) => ({ [viewId]: (counts[viewId] ?? 0) + change }));
    add(1);
    return () => add(-1);
  }, [viewId]);
}

/** A world's view has no control, so that nothing can be started from it. */
export function useCompanionView(ownId: SourceId, companion: SourceInfo): SourceInfo {
  return useMemo(() => {
    const { name, timeline, markers, file } = companion;
    const common = { id: viewIdOf(companion.id, ownId), name, timeline, markers };
    return file ? { ...common, kind: 'file', file } : { ...common, kind: 'view' };
  }, [ownId, companion]);
}

/** Where the companion is at the cursor of `ownId`. Nothing until the extents of both are known. */
export function companionMoment(ownId: SourceId, otherId: SourceId): OtherMoment | undefined {
  const [own, { extent }] = [sourceState(ownId), sourceState(otherId)];
  if (!own.extent || !extent) return undefined;
  return momentIn({ ...extent, isGrowing: isGrowing(otherId) }, alignmentOf(ownId, otherId), {
    timeNs: cursorNs(own),
    isPresent: own.cursor === 'live' && isGrowing(ownId),
  });
}
