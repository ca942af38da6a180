import type { FileStatus, Integrity } from '#shared/api/recordings.ts';
import type { Source } from '../store/source.ts';

/** One file being read into a source, which can be queried meanwhile. */
export interface FileReading {
  readonly source: Source;
  /** What markers are filed under. It is settled once the source has a session, or the reading has ended. */
  readonly evidenceId: string;
  readonly status: Integrity & Pick<FileStatus, 'format' | 'readBytes' | 'totalBytes'>;
  /** The files that it reads. */
  readonly paths: string[];
  /** Reads to the end. Unless `isFinal`, it may be called again to read what has been added. */
  read(options: { signal: AbortSignal; isFinal: boolean; onProgress: () => void }): Promise<void>;
  /** Whether there is something new to read. */
  hasGrown(): boolean;
}
