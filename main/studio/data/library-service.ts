import type { LibraryChange } from '#shared/api/recordings.ts';
import type { Marker } from '#shared/data/marker.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { StoredSources } from './stored-sources.ts';
import type { WorkerHome } from './worker-home.ts';
import { RecordingFolder } from '../../library/recording-folder.ts';

export const libraryService = (sources: StoredSources, home: WorkerHome) => ({
  library: () => home.library.list(),
  /** What the library says of the recording in that folder. */
  describeRecording: (path: string) => new RecordingFolder(path).describe(),
  previewDeletion: (change: LibraryChange) => home.library.preview(change),
  setBudget(budgetBytes: number): Promise<void> {
    home.library.budgetBytes = budgetBytes;
    return home.library.tidy();
  },
  keepRecording: (recordingId: string, name: string) => home.library.keep(recordingId, name),
  unkeepRecording: (recordingId: string) => home.library.unkeep(recordingId),
  keepRange(id: string, name: string, range: Partial<TimeRange>, markers: Marker[]): Promise<void> {
    const clip = { name, fromNs: sources.get(id).source.fromNs, toNs: Infinity, ...range };
    return sources.withSubject(id, clip.fromNs, (subject) =>
      home.library.keepRange({ ...subject, markers }, clip),
    );
  },
  deleteRecording(recordingId: string): void {
    home.library.delete(recordingId);
    void home.indexes?.prune();
  },
});
