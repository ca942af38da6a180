import type { FileStatus, Integrity } from '#shared/data/file-status.ts';
import { ALL_TIME, isDamage, type Loss, type Losses } from '#shared/model/losses.ts';
import type { Source } from '../../recording/source.ts';
import type { LogProgress } from '../log/log-converter.ts';

export const FAULTLESS = {
  chain: { status: 'absent' },
  skippedLines: [],
  payloads: { checked: 0, mismatchedLines: [] },
  notes: [],
} satisfies Partial<Integrity>;

/** Only the losses that `isListed` takes are put in words, but every one counts. */
export function completenessOf(losses: Losses | undefined, isListed: (loss: Loss) => boolean = () => true) {
  const all = losses?.within(ALL_TIME) ?? [];
  return {
    isComplete: all.length === 0,
    isDamaged: all.some(isDamage),
    losses: all.filter(isListed).map(({ detail }) => detail),
  };
}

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
  /** Whether what is added to the file is to be read too. */
  readonly isFollowed: boolean;
  /** For a log: what its index keeps of the bytes that were read. */
  readonly copied?: Pick<LogProgress, 'readBytes' | 'sha256' | 'tail'>;
  /** Set if the file has to be opened again in order to read what is added to it. */
  readonly isFixed?: true;
  /** Set if it is shown from tables that this studio has not itself held to the records. */
  readonly isUnverified?: boolean;
  /** Set if the system failed to read a part, which another reading may well get. */
  readonly isInDoubt?: boolean;
  close(): void;
}
