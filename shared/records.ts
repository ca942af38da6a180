import type { Frame } from './awp/frames.ts';
import type { Problem } from './problem.ts';

interface Origin {
  /** Counts a source's sockets from 1, stream connections included; 0 is none. */
  connection: number;
  author: 'agent' | 'world' | 'studio';
  /** Set on what was produced but never reached the other side. */
  undelivered?: true;
  /** The line it was read from, if it came from a log. */
  line?: number;
}

/** One control message as it was on the wire, JSON or not. A valid inline frame is a frame instead. */
interface MessageEntry extends Origin {
  kind: 'message';
  text: string;
  /** JSON pointers of the values that were replaced before it was stored. */
  redacted?: string[];
}

interface FrameEntry extends Origin {
  kind: 'frame';
  binding: 'inline' | 'stream';
  frame: Frame;
}

interface ConnectionEntry extends Origin {
  kind: 'connection';
  carries: 'control' | 'stream';
  event: 'dialling' | 'opened' | 'closed' | 'failed';
  url: string;
  /** The WebSocket close code. */
  code?: number;
  reason?: string;
}

export type StudioEvent =
  /** Something that the studio saw or decided and the wire does not show, such as a dropped frame. */
  | { event: 'notice'; problem: Problem }
  /** The commanding client went quiet, so its actions are being cancelled. */
  | { event: 'lease_lapsed' }
  /** The session is over although the world did not report it closed. */
  | { event: 'session_lost'; problem: Problem }
  /** Frames that arrived and could not be stored. */
  | { event: 'loss'; frames: number; bytes: number };

type StudioEntry = Origin & { kind: 'studio' } & StudioEvent;

/** What a source produces. */
export type Entry = MessageEntry | FrameEntry | ConnectionEntry | StudioEntry;

/**
 * An entry at its place in a source. `timeNs` counts from the start of the source and rises with every
 * record, so it is also the record's identity and the order of arrival.
 */
export type StudioRecord = Entry & { timeNs: number };
export type RecordOf<Kind extends Entry['kind']> = Extract<StudioRecord, { kind: Kind }>;
