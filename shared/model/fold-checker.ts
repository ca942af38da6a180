import type { TimeRange } from '../data/time-range.ts';
import type { RecordOf, StudioRecord } from '../data/records.ts';
import type { ParsedMessage } from '../awp/json-rpc.ts';
import type { PendingRequest } from './exchanges.ts';
import type { SessionReady } from '../awp/schemas/session.ts';
import type { SessionFold } from './session-fold.ts';
import type { Gap } from './losses.ts';

/** What a fold shows its records to as it applies them. The rules implement it. */
export interface FoldChecker {
  markGap(gap: TimeRange): void;
  /** Called before each record. */
  reach(record: StudioRecord): void;
  /** Called before the message changes its session. */
  message(
    record: RecordOf<'message'>,
    parsed: ParsedMessage,
    request: PendingRequest | undefined,
    session: SessionFold | undefined,
  ): void;
  frame(record: RecordOf<'frame'>, session: SessionFold): void;
  /** Called once the session has taken in the result of an open or a resume. */
  ready(
    record: StudioRecord,
    request: PendingRequest | undefined,
    ready: SessionReady,
    session: SessionFold,
  ): void;
  connection(record: RecordOf<'connection'>): void;
  /** Nothing more will come on it. */
  forgetConnection(connection: number): void;
  studioEvent(record: RecordOf<'studio'>): void;
  /** Called each time that the end of a file is reached, with all its gaps. */
  reachEnd(endNs: number, gaps: Gap[]): void;
}
