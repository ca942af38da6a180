/** One session of a file. */
export interface FileSession {
  /** Its place in the order of opening, from 1. */
  number: number;
  id: string;
  /** What names it to an export or a comparison. Worlds choose the ids, so a repeated one has its number too. */
  ref: string;
  agent?: string;
  embodiments: string[];
  fromNs: number;
  toNs: number;
  isLost: boolean;
}

export interface SessionRow extends Omit<FileSession, 'ref'> {
  actions: number;
  failed: number;
}

/** Which of a file's several sessions are on screen. */
export interface FileSessions {
  count: number;
  /** Some run at the same time, so they are never shown together. */
  isOverlapping: boolean;
  /** Absent while all are shown. */
  shown?: FileSession;
  /** Set while the shown session's records are still being gathered. */
  isLoading?: boolean;
}

/** `count` rows from `start`, of the sessions that have every word of `search`. */
export interface SessionSearch {
  search: string;
  start: number;
  count: number;
}

export interface SessionPage {
  total: number;
  start: number;
  rows: SessionRow[];
}
