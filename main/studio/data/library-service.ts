import type { LibraryChange } from '#shared/api/recordings.ts';
import type { WorkerHome } from './worker-home.ts';

export const libraryService = (home: WorkerHome) => ({
  library: () => home.library.list(),
  previewDeletion: (change: LibraryChange) => home.library.preview(change),
  setBudget(budgetBytes: number): Promise<void> {
    home.library.budgetBytes = budgetBytes;
    return home.library.tidy();
  },
  keepRecording: (recordingId: string, name: string) => home.library.keep(recordingId, name),
  unkeepRecording: (recordingId: string) => home.library.unkeep(recordingId),
  deleteRecording(recordingId: string): void {
    home.library.delete(recordingId);
    void home.places.indexes?.prune();
  },
});
