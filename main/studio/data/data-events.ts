import type { MessagePort } from 'node:worker_threads';
import type { FileStatus } from '#shared/data/file-status.ts';
import type { Clip } from '../../library/markers.ts';
import type { JobName } from './jobs.ts';

export interface FileUpdate {
  status: FileStatus;
  topics: string[];
  lacksPayloads: boolean;
  /** Both come once it is settled what the file's markers are filed under. */
  evidenceId?: string;
  clip?: Clip;
}

/** What a data worker tells without being asked. */
export interface DataEvents {
  onFile(id: string, news: FileUpdate): void;
  /** Answers about the past of this source may have changed. */
  onRevised(id: string): void;
}

/** What a data worker may call on the thread that started it. */
export interface DataHost extends DataEvents {
  runJob(jobId: string, name: JobName, input: unknown, subjects: MessagePort[]): Promise<unknown>;
  cancelJob(jobId: string): void;
}
