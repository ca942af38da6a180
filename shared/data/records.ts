import type { Frame } from '../awp/frames.ts';
import type { ActionState } from '../awp/tables/lifecycle.ts';
import type { ActionSubmit } from '../awp/schemas/action.ts';
import type { Problem } from '../base/problem.ts';
import type { DecisionEvent } from './decision.ts';
import type { EpisodeEnding, StopCause } from './drive-events.ts';
import type { RobotBinding } from './robot-binding.ts';
import type { Span } from './span.ts';

interface Origin {
  /** Counts a source's sockets from 1, stream connections included; 0 is none. */
  connection: number;
  author: 'agent' | 'world' | 'studio' | 'approver';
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
  /** Set on what the studio itself put on a tapped connection: the side that it spoke in place of. */
  speaksFor?: 'agent' | 'world';
  /** The session clock at which a world logged it. */
  loggedNs?: number;
}

/** One whose author is the studio is a setpoint of the recorded agent, in a shadow run. */
interface FrameEntry extends Origin {
  kind: 'frame';
  /** A world logs a frame when it produces it, so a `logged` one may never have been sent. */
  binding: 'inline' | 'stream' | 'logged';
  frame: Frame;
  /** Set where the source has only the payload's SHA-256, in hex. The payload is then empty. */
  sha256?: string;
}

export const NO_PAYLOAD = new Uint8Array();

interface ConnectionEntry extends Origin {
  kind: 'connection';
  carries: 'control' | 'stream';
  event: 'dialling' | 'opened' | 'closed' | 'failed';
  url: string;
  /** For a stream: the control connection whose session it serves. */
  parent?: number;
  /** Set where the agent is another program, which the studio relays. */
  tapped?: true;
  /** The WebSocket close code. */
  code?: number;
  reason?: string;
}

export type LogFormat = 'audit_record' | 'replay_bundle' | 'trace';

/** What can be wrong with a file: its hash chain, a payload against its hash, a line, a whole stretch, or its end. */
export type LogFault = 'chain' | 'payload' | 'unreadable' | 'damaged' | 'cut';

export type StudioEvent =
  /** Something that the studio saw or decided and the wire does not show, such as a dropped frame. */
  | { event: 'notice'; problem: Problem }
  /** The commanding client went quiet, so its actions are being cancelled. */
  | { event: 'lease_lapsed' }
  /** The session is over although the world did not report it closed. */
  | { event: 'session_lost'; problem: Problem }
  /** Frames that arrived and could not be stored. */
  | { event: 'loss'; frames: number; bytes: number }
  /** A message that arrived and was too large to store. */
  | { event: 'unrecorded'; detail: string }
  /** The first record of a log, with what its header says. `origin` is the log that a trace was exported from. */
  | { event: 'log_header'; format: LogFormat; origin?: LogFormat; manifest?: unknown; agent?: string }
  | { event: 'log_fault'; fault: LogFault; detail: string }
  /** A wire trace's remark about its transport. `given` is the state that the trace continues from. */
  | { event: 'trace_marker'; text: string; given?: unknown }
  /** An action of that state. */
  | {
      event: 'given_action';
      submit: ActionSubmit;
      status: { action_id: string; state: ActionState; status_seq: number };
    }
  /** In a shadow run: what the recorded agent did at this moment of the recording that is being played. */
  | { event: 'driver_submit'; submit: ActionSubmit }
  | {
      event: 'driver_status';
      status: { action_id: string; state: ActionState; status_seq: number; reason?: string; detail?: string };
    }
  /** What the studio did to a tapped connection, or to its own link in probe mode. */
  | { event: 'intervention'; action: string; detail: string }
  /** An operator's answer to an approval request, and what the world made of it. */
  | ({ event: 'approval_decision' } & DecisionEvent)
  /** A person drives from here to the next `disarmed`, through actions of this type. */
  | { event: 'armed'; embodiment: string; type: string }
  | { event: 'disarmed'; embodiment: string; cause: StopCause }
  /** The robots that the world is shown with, and their models in base64 by their hashes. */
  | { event: 'robots'; robots: RobotBinding[] }
  | { event: 'robot_models'; models: Record<string, string> }
  /** What the agent of a session said of its own work. One that `isUnattributed` is recorded for each session that it may be of. */
  | { event: 'span'; session?: string; isUnattributed?: true; span: Span }
  | { event: 'note_values'; session?: string; values: Record<string, unknown> }
  /** The numbers of a frame or an action of the session that holds this one's gripper. `ageNs` is since the capture. */
  | { event: 'companion'; channel: string; values: Record<string, unknown>; ageNs: number }
  /** Each `start` is followed by one other mark. Episodes count from 1 within a source. */
  | { event: 'episode'; episode: number; mark: 'start' | EpisodeEnding };

type StudioEntry = Origin & { kind: 'studio' } & StudioEvent;

/** What a source produces. */
export type Entry = MessageEntry | FrameEntry | ConnectionEntry | StudioEntry;

/**
 * An entry at its place in a source. `timeNs` counts from the start of the source and rises with every
 * record, so it is also the record's identity and the order of arrival.
 */
export type StudioRecord = Entry & { timeNs: number };
export type RecordOf<Kind extends Entry['kind']> = Extract<StudioRecord, { kind: Kind }>;

/** The end of the connection that a message came from, as its receiver saw it. */
export const senderOf = ({ author, speaksFor }: RecordOf<'message'>) => speaksFor ?? author;

/** The `action` of the intervention event which says that none is in force any more. */
export const ALL_CLEAR = 'all_clear';
