import type { FileStatus, Integrity } from '#shared/api/recordings.ts';
import type { SavedSource, Source } from '../store/source.ts';

export const FAULTLESS: Integrity = {
  isComplete: true,
  chain: { status: 'absent' },
  skippedLines: [],
  payloads: { checked: 0, mismatchedLines: [] },
  losses: [],
  notes: [],
};

export interface ReadOptions {
  signal: AbortSignal;
  isFinal: boolean;
  onProgress: () => void;
}

/** One file being read into a source, which can be queried meanwhile. */
export interface FileReading {
  readonly source: Source;
  /** What markers are filed under. It is settled once the source has a session, or the reading has ended. */
  readonly evidenceId: string;
  readonly status: Integrity & Pick<FileStatus, 'format' | 'readBytes' | 'totalBytes'>;
  /** The files that it reads. */
  readonly paths: string[];
  /** Reads to the end. Unless `isFinal`, it may be called again to read what has been added. */
  read(options: ReadOptions): Promise<void>;
  /** Whether there is something new to read. Absent for a recording, which does not grow. */
  readonly hasGrown?: () => boolean;
  /** Set if what is new cannot be added to this reading, and takes another. */
  readonly isFixed?: true;
  /** Set if the system failed to read a part, which another reading may well get. */
  readonly isInDoubt?: boolean;
  close(): void;
}

/** All that a whole reading came to. */
export type FileIndex = Pick<FileReading, 'evidenceId' | 'status'> & { source: SavedSource };
