import type { LibraryEntry } from '#shared/api/recordings.ts';
import type { ScoredRecording } from '../analysis/runs/score-runs.ts';
import { entryOf, RecordingFolder } from './recording-folder.ts';

/** Wall times are rounded. */
const TOLERANCE_MS = 1;

const endMsOf = ({ startedMs, durationNs }: LibraryEntry) => startedMs + durationNs / 1e6;

const isPartOf = (part: LibraryEntry, whole: LibraryEntry) =>
  part.world === whole.world &&
  part.durationNs < whole.durationNs &&
  part.startedMs >= whole.startedMs - TOLERANCE_MS &&
  endMsOf(part) <= endMsOf(whole) + TOLERANCE_MS;

/**
 * The entries whose runs count. Approvers' shifts hold none, and an incident that the studio kept is a copy of a part
 * of one. So is a kept episode or range, until the recording that it came from has lost that part.
 */
export function entriesWithRuns(all: LibraryEntry[]): LibraryEntry[] {
  const entries = all.filter(({ isShift, isAutomatic }) => !isShift && !isAutomatic);
  const byEpoch = new Map<number | undefined, LibraryEntry[]>();
  for (const entry of entries) {
    if (!entry.epochMs) continue;
    const siblings = byEpoch.get(entry.epochMs) ?? [];
    siblings.push(entry);
    byEpoch.set(entry.epochMs, siblings);
  }
  return entries.filter(
    (entry) =>
      entry.keptAs === undefined || !byEpoch.get(entry.epochMs)?.some((other) => isPartOf(entry, other)),
  );
}

/** What each folder with a summary holds. An empty one has no entry. */
const surveyed = (found: ScoredRecording[]) =>
  new Map(
    found.flatMap(({ address, isInFolder }) => {
      const survey = isInFolder ? new RecordingFolder(address).survey() : undefined;
      return survey?.summary ? [[address, entryOf(survey)] as const] : [];
    }),
  );

/**
 * The same for a library's folders, or copies of them, among other recordings. One that the user has named always counts.
 * The folders are read, unless their `entries` are known by path.
 */
export function withRuns(found: ScoredRecording[], entries = surveyed(found)): ScoredRecording[] {
  const counted = new Set(entriesWithRuns([...entries.values()].filter((entry) => entry !== undefined)));
  return found.flatMap((each) => {
    if (!entries.has(each.address)) return each;
    const entry = entries.get(each.address);
    return entry && counted.has(entry) ? { ...each, isGrowing: entry.state === 'recording' } : [];
  });
}
