import type { Survey } from './recording-folder.ts';

const SEGMENTS_PER_BUDGET = 16;
const MAX_SEGMENT_BYTES = 256 * 1024 * 1024;

export const segmentBytesFor = (budgetBytes: number) =>
  Math.min(MAX_SEGMENT_BYTES, budgetBytes / SEGMENTS_PER_BUDGET);

/** What the studio may keep by itself, beside the budget. */
export const incidentQuotaFor = (budgetBytes: number) => budgetBytes / 2;

/** A recording's closed segments in order, each with the time at which the next begins. */
function closedSegments(survey: Survey) {
  const { folder, segments, summary, isBeingWritten, pinnedFromNs } = survey;
  const shieldedFromNs = Math.min(pinnedFromNs, ...(summary?.holds.map(({ fromNs }) => fromNs) ?? []));
  let writtenMs = 0;
  const all = segments.map((segment, index) => {
    const untilNs = segments[index + 1]?.fromNs ?? Infinity;
    return {
      path: segment.path,
      bytes: segment.bytes,
      folder,
      survey,
      untilNs,
      isShielded: untilNs > shieldedFromNs,
      rank: summary?.isDemo ? 0 : 1,
      // A recording loses its start and never its middle, whatever the wall clock did meanwhile.
      writtenMs: (writtenMs = Math.max(writtenMs, segment.writtenMs)),
    };
  });
  return { bytes: bytesOf(all), segments: isBeingWritten ? all.slice(0, -1) : all };
}

export const bytesOf = (files: { bytes: number }[]) => files.reduce((sum, { bytes }) => sum + bytes, 0);

/**
 * The segments that must go for these recordings to fit: the demo's before any other, and the oldest first. One that
 * is shielded stays, as `overdue`, and nothing newer goes in its place.
 */
export function planDeletions(surveys: Survey[], budgetBytes: number) {
  const recordings = surveys.map(closedSegments);
  const oldestFirst = recordings
    .flatMap(({ segments }) => segments)
    .sort((a, b) => a.rank - b.rank || a.writtenMs - b.writtenMs);
  let roomBytes = budgetBytes - bytesOf(recordings);
  const due: typeof oldestFirst = [];
  for (const segment of oldestFirst) {
    if (roomBytes >= 0) break;
    due.push(segment);
    roomBytes += segment.bytes;
  }
  return {
    deletions: due.filter(({ isShielded }) => !isShielded),
    overdue: due.filter(({ isShielded }) => isShielded),
    roomBytes,
  };
}
