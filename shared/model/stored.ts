// The values that the fold keeps as JSON. Tables from a file are held to these.
import Type from 'typebox';
import { AdminOperation, AnyObject, ChannelGrant, TimeModel } from '../awp/schemas/common.ts';
import { Envelope } from '../awp/schemas/manifest.ts';
import { FrameTree } from '../awp/schemas/session.ts';
import type { RpcError } from '../awp/schemas/world.ts';
import { ACTION_STATES } from '../awp/tables/lifecycle.ts';
import { RESULT_WORDS, type ApprovalResult } from '../data/decision.ts';

const { Array: List, Enum, Object: Fields, Optional } = Type;
const [Text, Figure, Flag] = [Type.String(), Type.Number(), Type.Boolean()];
const LogFormat = Enum(['audit_record', 'replay_bundle', 'trace']);

export const FoldFacts = Fields({
  log: Optional(
    Fields({ timeNs: Figure, format: LogFormat, origin: Optional(LogFormat), agent: Optional(Text) }),
  ),
  hasTraffic: Flag,
  probeNs: Optional(Figure),
});

export const SessionFacts = Fields({
  id: Text,
  openedNs: Figure,
  agent: Optional(Text),
  isShadow: Optional(Type.Literal(true)),
  clockAnchor: Optional(Text),
  mode: TimeModel,
  embodiments: List(Text),
  state: Enum(['ready', 'active', 'suspended', 'closed', 'lost']),
  channels: List(ChannelGrant),
  actionTypes: List(Text),
  envelopes: List(Envelope),
  admin: List(AdminOperation),
  frameTree: Optional(FrameTree),
  task: Optional(Text),
  eStop: Enum(['unknown', 'engaged', 'released']),
  inSafeState: List(Text),
});

export const ChannelNames = Type.Unsafe<Record<number, string>>({
  type: 'object',
  additionalProperties: Text,
});

export const Event = Fields({ timeNs: Figure, event: Text, detail: Optional(AnyObject) });

const ActionStep = Fields({
  state: Enum([...ACTION_STATES, 'submitted', 'unknown', 'in_shadow', 'shadow']),
  timeNs: Figure,
  stampNs: Optional(Figure),
  plotNs: Figure,
  tick: Optional(Figure),
  reason: Optional(Text),
  detail: Optional(Text),
  error: Optional(Type.Unsafe<RpcError>(Fields({ code: Figure, message: Text }))),
});

export const Action = Fields({
  sessionId: Text,
  /** Its params are left empty, since the record has them. */
  submit: Fields({ action_id: Text, type: Text, params: AnyObject, basis_ts_mono_ns: Optional(Figure) }),
  basisAgeNs: Optional(Figure),
  steps: List(ActionStep, { minItems: 1 }),
  clampedNs: Optional(Figure),
  /** The last setpoint that a report has covered. */
  reportedSeq: Optional(Figure),
  lifecycle: Fields({ state: ActionStep.properties.state, isAdmitted: Flag, statusSeq: Figure }),
  /** The ref of its tables, if it has any. */
  reports: Optional(Figure),
});

/** A new detail that came while the step of that time lasted. */
export const ActionUpdate = Fields({ stepNs: Figure, detail: Text });

export const Rows = List(Figure);

export const Finding = Fields({
  rule: Text,
  severity: Enum(['error', 'warning']),
  side: Enum(['agent', 'world', 'log']),
  title: Text,
  detail: Text,
  advice: Text,
  session: Optional(Fields({ id: Text, openedNs: Figure })),
  connection: Optional(Figure),
  isProvisional: Optional(Type.Literal(true)),
  line: Optional(Figure),
});

export const Decision = Fields({
  timeNs: Figure,
  decision: Enum(['approve', 'deny']),
  type: Text,
  operator: Text,
  note: Optional(Text),
  result: Type.Unsafe<ApprovalResult>({ enum: Object.keys(RESULT_WORDS) }),
});

export const Drive = Fields({ embodiment: Text, cause: Optional(Text), toNs: Optional(Figure) });

export const Episode = Fields({
  number: Figure,
  ending: Optional(Enum(['success', 'failure', 'discard', 'interrupted'])),
  toNs: Optional(Figure),
});

export const Incident = Fields({ timeNs: Figure, kind: Enum(['e-stop', 'takeover']) });

export const Loss = Fields({
  kind: Enum(['chain', 'payload', 'unreadable', 'damaged', 'cut', 'dropped']),
  detail: Text,
});

const Gaps = List(Fields({ fromNs: Figure, toNs: Figure, detail: Text, isCut: Flag }));
export const AllGaps = Fields({ gaps: Gaps, cuts: Gaps });

/** The channel of a session's first transforms, and when they came. */
export const FirstTransforms = Fields({ id: Text, timeNs: Figure });
