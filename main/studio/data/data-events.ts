import type { FileStatus } from '#shared/data/file-status.ts';
import type { Clip } from '../../library/markers.ts';

export interface FileUpdate {
  status: FileStatus;
  topics: string[];
  /** Both come once it is settled what the file's markers are filed under. */
  evidenceId?: string;
  clip?: Clip;
}

/** What the data worker tells without being asked. */
export interface DataEvents {
  onFile(id: string, news: FileUpdate): void;
  /** Answers about the past of this source may have changed. */
  onRevised(id: string): void;
  onExportProgress(jobId: string, share: number): void;
}
