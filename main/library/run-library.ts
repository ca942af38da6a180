// What scoring asks of the library. Its code is loaded only when it is needed, since most runs are plain files.
import type { RunLibrary } from '../analysis/runs/score-runs.ts';

export const runLibrary = (home: string): RunLibrary => ({
  readTags: async () => (await import('./run-tags.ts')).readRunTags(home),
  select: async (found) =>
    found.some(({ isInFolder }) => isInFolder) ? (await import('./run-entries.ts')).withRuns(found) : found,
});
