import { rmSync } from 'node:fs';
import type { Shelf } from './shelf.ts';

const SEGMENTS_PER_BUDGET = 16;
const MAX_SEGMENT_BYTES = 256 * 1024 * 1024;
/** A segment outgrows its size by its context, its last chunks and its index. */
const FULLEST = 1.5;

export const segmentBytesFor = (budgetBytes: number) =>
  Math.min(MAX_SEGMENT_BYTES, budgetBytes / SEGMENTS_PER_BUDGET);

/**
 * Deletes unkept segments until the rest fit the budget: the demo's before any other, and the oldest first. A segment
 * that is being written counts as full, so the budget holds until the next call.
 */
export function enforceBudget(shelves: Shelf[], budgetBytes: number): void {
  let usedBytes = 0;
  const droppable = shelves
    .filter((shelf) => !shelf.isKept)
    .flatMap((shelf) => {
      const { segments, summary, isBeingWritten } = shelf;
      const open = isBeingWritten ? segments.pop() : undefined;
      if (open) usedBytes += Math.max(open.bytes, FULLEST * segmentBytesFor(budgetBytes));
      for (const { bytes } of segments) usedBytes += bytes;

      const heldFromNs = Math.min(...(summary?.holds.map(({ fromNs }) => fromNs) ?? []));
      const endOf = (index: number) => (segments[index + 1] ?? open)?.fromNs ?? Number.MAX_SAFE_INTEGER;
      let writtenMs = 0;
      // A recording loses its start and never its middle, whatever the wall clock did meanwhile.
      return segments
        .filter((_, index) => endOf(index) <= heldFromNs)
        .map((segment) => ({
          ...segment,
          shelf,
          rank: summary?.isDemo ? 0 : 1,
          writtenMs: (writtenMs = Math.max(writtenMs, segment.writtenMs)),
        }));
    });

  droppable.sort((a, b) => a.rank - b.rank || a.writtenMs - b.writtenMs);
  for (const { path, bytes, shelf } of droppable) {
    if (usedBytes <= budgetBytes) return;
    rmSync(path, { force: true });
    usedBytes -= bytes;
    if (shelf.segments.length === 0) shelf.delete();
  }
}
