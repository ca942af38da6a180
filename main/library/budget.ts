import { rmSync } from 'node:fs';
import type { Shelf } from './shelf.ts';

const SEGMENTS_PER_BUDGET = 16;
const MAX_SEGMENT_BYTES = 256 * 1024 * 1024;
/** A segment outgrows its size by its context, its last chunks and its index. */
const FULLEST = 1.5;

export const segmentBytesFor = (budgetBytes: number) =>
  Math.min(MAX_SEGMENT_BYTES, budgetBytes / SEGMENTS_PER_BUDGET);

/**
 * Deletes the oldest unkept segments until the rest fit the budget. A segment that is being written counts as
 * full, so the budget holds until the next call.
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
          writtenMs: (writtenMs = Math.max(writtenMs, segment.writtenMs)),
        }));
    });

  for (const { path, bytes, shelf } of droppable.sort((a, b) => a.writtenMs - b.writtenMs)) {
    if (usedBytes <= budgetBytes) return;
    rmSync(path, { force: true });
    usedBytes -= bytes;
    if (shelf.segments.length === 0) shelf.delete();
  }
}
