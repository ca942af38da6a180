import type { FileSessions } from './file-sessions.ts';
import type { LogFormat } from './records.ts';
import type { Problem } from '../base/problem.ts';

export interface ChainStatus {
  status: 'intact' | 'broken' | 'absent';
  /** The first line whose `prev_hash` does not match. */
  line?: number;
}

/** What reading a file has shown of its soundness. */
export interface Integrity {
  /** The file ends where its writer ended it, and all of it could be read. */
  isComplete: boolean;
  /** Whether it lacks more than its end. */
  isDamaged: boolean;
  chain: ChainStatus;
  /** The first thousand of the lines that could not be read. */
  skippedLines: number[];
  /** How many payloads were checked against their hashes, and the first thousand lines where that failed. */
  payloads: { checked: number; mismatchedLines: number[] };
  /** What else is missing, a sentence each, with its place. */
  losses: string[];
  /** What else a reader must know and is no fault, a sentence each. */
  notes: string[];
  /** Set on a clip of a log: that log's class, and what its chain was if the clip says. */
  clipOf?: { format: LogFormat; chain?: ChainStatus };
}

/** Whether it is another program's MCAP, such as a ROS 2 bag, which has no AWP in it. */
export const isForeign = (file: Pick<FileStatus, 'format'> | undefined) => file?.format === 'foreign_mcap';

export const isLog = ({ format = 'mcap' }: Pick<FileStatus, 'format'>) =>
  format !== 'mcap' && format !== 'foreign_mcap';

export interface FileStatus extends Integrity {
  path: string;
  name: string;
  /** Set if `path` is a URL without its query or password, and so does not lead to the file again. */
  isPrivate?: true;
  /** Absent until it is known. */
  format?: 'mcap' | 'foreign_mcap' | LogFormat;
  /** `following` has been read to its end, and has grown since it was opened. `stopped` was cancelled. */
  phase: 'reading' | 'read' | 'following' | 'stopped' | 'failed';
  readBytes: number;
  totalBytes: number;
  problem?: Problem;
  /** Set in a window, if the file has several sessions. */
  sessions?: FileSessions;
}
