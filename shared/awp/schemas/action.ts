import Type, { type Static } from 'typebox';
import {
  ActionState,
  AnyObject,
  closed,
  Count,
  Identifier,
  OpaqueId,
  PreemptionPolicy,
  StatusReason,
  Task,
  Text,
  U53,
} from './common.ts';

const { Optional } = Type;
const Fraction = Type.Number({ minimum: 0, maximum: 1 });
const transition = { action_id: OpaqueId, state: ActionState, status_seq: U53 };

export const ActionSubmit = Type.Object({
  action_id: OpaqueId,
  type: Identifier,
  params: AnyObject,
  embodiment_id: Optional(Identifier),
  preempt: Optional(PreemptionPolicy),
  deadline_ms: Optional(Count),
  basis_ts_mono_ns: Optional(U53),
  valid_until_ns: Optional(U53),
});
export type ActionSubmit = Static<typeof ActionSubmit>;

export const ActionSubmitResult = Type.Object({
  ...transition,
  received_ts_mono_ns: U53,
  ts_mono_ns: U53,
  approval_id: Optional(Text),
  reason: Optional(StatusReason),
});

export const ActionRef = closed({ action_id: OpaqueId });
export const ActionCancelResult = Type.Object(transition);

export const ActionStatus = Type.Object(
  {
    ...transition,
    ts_mono_ns: U53,
    tick: Optional(U53),
    progress: Optional(Fraction),
    reason: Optional(StatusReason),
    detail: Optional(Type.String()),
    clamped: Optional(Type.Boolean()),
    blended: Optional(Type.Boolean()),
    aborted_at_progress: Optional(Fraction),
    stream: Optional(Type.Object({ frames_applied: U53, last_seq: U53, clamped_count: U53 })),
  },
  {
    if: { properties: { state: { enum: ['rejected', 'failed', 'cancelled'] } } },
    then: { required: ['reason'] },
  },
);
export type ActionStatus = Static<typeof ActionStatus>;

export const ApprovalRequested = Type.Object({
  approval_id: Text,
  action_id: OpaqueId,
  type: Identifier,
  params: AnyObject,
  requester: Type.Object({ session: Type.String(), embodiment: Optional(Identifier) }),
  expires_at_ns: U53,
  task: Optional(Task),
});

export const ApprovalRespond = closed({
  approval_id: Text,
  decision: Type.Enum(['approve', 'deny']),
  note: Optional(Type.String()),
  standing: Optional(
    closed({ scope: closed({ type: Identifier, predicate: Optional(AnyObject) }), expires_at_ns: U53 }),
  ),
});
