// The other sources on a source's timeline.
import { create } from 'zustand';
import { useShallow } from 'zustand/shallow';
import type { SourceId, SourceInfo } from '#shared/api/engine.ts';
import { align, type Alignment } from '#shared/model/alignment.ts';
import { cursorNs, seek } from './cursor.ts';
import { query } from './query.ts';
import { infoOf, sourceState } from './source.ts';
import { showSource, useStudio } from './studio.ts';

export const useCompanions = (source: SourceInfo | undefined): SourceInfo[] =>
  useStudio(
    useShallow(
      ({ engine }) =>
        engine?.sources.filter(({ id, timeline }) => timeline === source?.timeline && id !== source.id) ?? [],
    ),
  );

/** By `own/other`, in both directions. */
export const useManualOffsets = create<Record<string, number | undefined>>(() => ({}));

export const setManualOffset = (id: SourceId, otherId: SourceId, offsetNs: number | undefined) =>
  useManualOffsets.setState({ [`${id}/${otherId}`]: offsetNs, [`${otherId}/${id}`]: offsetNs && -offsetNs });

export function alignmentOf(id: SourceId, otherId: SourceId): Alignment | undefined {
  const offsetNs = useManualOffsets.getState()[`${id}/${otherId}`];
  if (offsetNs !== undefined) return { by: 'manual', offsetNs };
  const [own, other] = [sourceState(id).extent, sourceState(otherId).extent];
  return own && other && align(own, other);
}

/** Shows another source, at the same moment if the two are aligned. */
export async function switchTo(id: SourceId, otherId: SourceId): Promise<void> {
  const alignment = alignmentOf(id, otherId);
  if (alignment) {
    const timeNs = cursorNs(sourceState(id)) - alignment.offsetNs;
    // The extent that the timeline holds may lag, and a file that is still being read has no end yet.
    const isReading = infoOf(otherId)?.file?.phase === 'reading';
    const endNs = isReading ? Infinity : (await query(otherId, 'extent', {}, 'live')).toNs;
    seek(otherId, Math.min(endNs, timeNs));
  }
  showSource(otherId);
}
