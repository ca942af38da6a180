// The approval inbox as plain data. Times ending in `AtMs` count from the epoch.
import Type, { type Static } from 'typebox';
import { ActionState, AnyObject, type TimeModel } from '../../awp/schemas/common.ts';
import type { Problem } from '../../base/problem.ts';
import { type ApprovalResult, RESULT_WORDS } from '../../data/decision.ts';

const { Optional } = Type;

/** One value of the params. `text` is its JSON exactly as the world sent it. */
const ParamRow = Type.Object({ path: Type.String(), text: Type.String(), unit: Optional(Type.String()) });
export type ParamRow = Static<typeof ParamRow>;

const Outcome = Type.Object({ state: ActionState, reason: Optional(Type.String()) });

/** Users keep these between launches: changing the shape needs a new version of the history file. */
export const ApprovalRecord = Type.Object({
  key: Type.String(),
  worldName: Type.String(),
  url: Type.String(),
  session: Type.String(),
  embodiment: Optional(Type.String()),
  approvalId: Type.String(),
  actionId: Type.String(),
  type: Type.String(),
  /** Redacted, and cut short if there are very many or they are very long. */
  params: Type.Array(ParamRow),
  receivedAtMs: Type.Number(),
  settledAtMs: Type.Number(),
  result: Type.Unsafe<ApprovalResult>({ enum: Object.keys(RESULT_WORDS) }),
  decision: Optional(Type.Enum(['approve', 'deny'])),
  operator: Optional(Type.String()),
  note: Optional(Type.String()),
  standing: Optional(
    Type.Object({
      /** Left out where it would show a redacted value. */
      predicate: Optional(AnyObject),
      durationMs: Type.Number(),
      /** An estimate. Absent where the duration is, or may be, simulated time. */
      expiresAtMs: Optional(Type.Number()),
      hasSessionEnded: Optional(Type.Boolean()),
    }),
  ),
  /** The action's last known state. Absent means “outcome unknown”. */
  outcome: Optional(Outcome),
  /** The process in whose inbox it waits. The row counts only once that has died. */
  waitingIn: Optional(Type.String()),
});
export type ApprovalRecord = Static<typeof ApprovalRecord>;

/** What a tap or a log shows of an action, and an approver is never told. Clock values are the requester's. */
export interface ActionFacts {
  agent?: string;
  mode?: TimeModel;
  submission?: { deadline_ms?: number; basis_ts_mono_ns?: number; valid_until_ns?: number };
  outcome?: Static<typeof Outcome>;
}

export interface EnvelopeCheck {
  path: string;
  verdict: 'inside' | 'outside' | 'unknown';
  text: string;
}

/** Always an estimate, and an upper bound: a request carries no issue time. */
export interface Deadline {
  cause: 'approval-timeout' | 'max-duration' | 'action-deadline';
  /** `unknown`: the world offers both time models, and no tap says which the requester uses. */
  clock: 'wall' | 'simulated' | 'unknown';
  totalMs: number;
  /** When the state was taken. */
  leftMs: number;
  /** Absent in simulated time. */
  endsAtMs?: number;
}

export interface ApprovalCard {
  key: string;
  world: string;
  worldName: string;
  approvalId: string;
  actionId: string;
  requester: { session: string; embodiment?: string; agent?: string };
  task?: string;
  type: string;
  description?: string;
  /** Unredacted, and exactly as the world sent them. */
  paramsText: string;
  params: ParamRow[];
  envelope: EnvelopeCheck[];
  receivedAtMs: number;
  /** The capture time of the frame that the requester acted on, on its own clock, if tapped. */
  basisNs?: number;
  deadline: Deadline;
  warnings: string[];
  /** Present where the world has standing approvals, and to be shown before one is granted. */
  standingWarning?: string;
  /** `offline`: it cannot be decided until the inbox has reconnected. */
  state: 'open' | 'sending' | 'offline';
  /** Why the last decision left it undecided. */
  problem?: Problem;
}

export interface ApproverStatus {
  world: string;
  name: string;
  phase: 'connecting' | 'online' | 'offline';
  problem?: Problem;
  /** False until a request arrives on this connection, since a wrong token looks like a quiet shift. */
  isVerified: boolean;
  /** When requests may have been missed, oldest first. The last has no end while it lasts. */
  offline: { fromAtMs: number; toAtMs?: number }[];
  /** Requests that broke their schema, and so could not be shown. */
  unreadable: number;
}

export interface InboxState {
  worlds: ApproverStatus[];
  /** Most urgent first. */
  cards: ApprovalCard[];
  /** The standing approvals that may still be in force. */
  standing: ApprovalRecord[];
  /** Newest first. */
  history: ApprovalRecord[];
  /** The history cannot be read or written. */
  problem?: Problem;
}

/** What deserves a system notification. It holds no params. */
export interface InboxAlert {
  kind: 'request' | 'offline';
  world: string;
  title: string;
  body: string;
}
