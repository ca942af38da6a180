import type { Entry, LogFormat, StudioEvent } from '#shared/data/records.ts';
import type { LogClock } from './log-clock.ts';

/** An entry as a line gives it; the reader adds its line and its connection. */
export type LineEntry = Entry extends infer Each
  ? Each extends Entry
    ? Omit<Each, 'connection'>
    : never
  : never;

export interface ReadLine {
  entry: LineEntry;
  /** What else the line stands for. */
  more?: LineEntry[];
  /** The JSON-RPC method, if the line holds a request or a notification. */
  method?: unknown;
  /** Whether the payload matches its hash, where the line has both. */
  isPayloadSound?: boolean;
}

export const studioEntry = (event: StudioEvent): LineEntry => ({
  kind: 'studio',
  author: 'studio',
  ...event,
});

/** One kind of JSON Lines log. */
export interface LogDialect {
  /** The format, if this could be a line of such a log. */
  recognize(record: Record<string, unknown>): LogFormat | undefined;
  isChained: boolean;
  /** Throws if the line is not such a record. */
  read(record: Record<string, unknown>, text: string, clock: LogClock): ReadLine;
}
