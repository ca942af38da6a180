import { setImmediate } from 'node:timers/promises';
import type { LibraryEntry } from '#shared/api/recordings.ts';
import type { ScoredRecording } from '../analysis/runs/score-runs.ts';
import { startTimeSlice } from '../system/time-slice.ts';
import { LIBRARY_SLICE_MS } from './ledger.ts';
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

/** By path. An empty recording has no entry. */
type Entries = Map<string, LibraryEntry | undefined>;

/** What each folder with a summary holds. It reads in slices, since a window's engine sends heartbeats on this thread. */
async function surveyed(found: ScoredRecording[]): Promise<Entries> {
  const entries: Entries = new Map();
  let hasTime = startTimeSlice(LIBRARY_SLICE_MS);
  for (const { address, isInFolder } of found) {
    const survey = isInFolder ? new RecordingFolder(address).survey() : undefined;
    if (survey?.summary) entries.set(address, entryOf(survey));
    if (hasTime()) continue;
    await setImmediate();
    hasTime = startTimeSlice(LIBRARY_SLICE_MS);
  }
  return entries;
}

/**
 * The same for a library's folders, or copies of them, among other recordings. One that the user has named always counts.
 * The folders are read, unless their entries are `known`.
 */
export async function withRuns(found: ScoredRecording[], known?: Entries): Promise<ScoredRecording[]> {
  const entries = known ?? (await surveyed(found));
  const counted = new Set(entriesWithRuns([...entries.values()].filter((entry) => entry !== undefined)));
  return found.flatMap((each) => {
    if (!entries.has(each.address)) return each;
    const entry = entries.get(each.address);
    return entry && counted.has(entry) ? { ...each, isGrowing: entry.state === 'recording' } : [];
  });
}
