// The script format. It is a compatibility promise: a change that an older reader would refuse or
// misread needs a new version.
import Type, { type Static, type TProperties } from 'typebox';
import { ERRORS } from '../../awp/errors.ts';
import { TERMINAL_STATES } from '../../awp/tables/lifecycle.ts';
import {
  AdminOperation,
  AnyObject,
  Count,
  Identifier,
  list,
  Positive,
  PreemptionPolicy,
  set,
  StatusReason,
  Text,
  TimeModel,
  U53,
} from '../../awp/schemas/common.ts';

export const SCRIPT_VERSION = 2;

const { Optional } = Type;
const strict = <Properties extends TProperties>(properties: Properties) =>
  Type.Object(properties, { additionalProperties: false });

const comment = Optional(Type.String());
const DurationMs = Type.Integer({ minimum: 0, maximum: 2 ** 31 - 1 });
const step = <Properties extends TProperties>(properties: Properties) =>
  strict({
    ...properties,
    timeout_ms: Optional(Type.Integer({ minimum: 1, maximum: 2 ** 31 - 1 })),
    comment,
  });

/** A channel's name, or its name and a rate. */
const Channel = Type.Unsafe<string | { channel: string; rate_hz?: number }>({
  if: { type: 'object' },
  then: strict({ channel: Identifier, rate_hz: Optional(Positive) }),
  else: Identifier,
});
export type ScriptChannel = Static<typeof Channel>;

const ending = { expect: Optional(Type.Enum(TERMINAL_STATES)), reason: Optional(StatusReason) };
const AWP_ERRORS = Object.keys(ERRORS).filter((name) => name.startsWith('AWP_'));

/** Each kind of step, by the key that marks it. */
export const STEPS = {
  submit: step({
    submit: strict({
      type: Identifier,
      params: Optional(AnyObject),
      embodiment_id: Optional(Identifier),
      preempt: Optional(PreemptionPolicy),
      deadline_ms: Optional(Count),
      valid_for_ms: Optional(Count),
    }),
    as: Optional(Identifier),
    expect: Optional(Type.Enum([...TERMINAL_STATES, 'admitted', 'refused'])),
    reason: ending.reason,
    error: Optional(Type.Enum(AWP_ERRORS)),
  }),
  await: step({ await: Identifier, ...ending }),
  cancel: step({ cancel: Identifier }),
  wait_ms: step({ wait_ms: DurationMs }),
  tick: step({ tick: Count }),
  subscribe: step({ subscribe: list(Channel) }),
  unsubscribe: step({ unsubscribe: set(Identifier, 1) }),
  task: step({ task: Text }),
  snapshot: step({ snapshot: Identifier }),
  restore: step({ restore: Identifier }),
  reset: step({ reset: strict({ initial_state: Optional(Identifier), seed: Optional(U53) }) }),
  setpoints: step({
    setpoints: list(strict({ at_ms: Optional(DurationMs), value: AnyObject })),
    action: Identifier,
    for_ms: Optional(Type.Integer({ minimum: 1, maximum: 2 ** 31 - 1 })),
    until: Optional(Text),
    then: Optional(Type.Enum(['cancel', 'continue'])),
    ...ending,
  }),
  assert: step({ assert: Text }),
  wait_until: step({ wait_until: Text, timeout_ticks: Optional(Count) }),
};

export const SINCE_VERSION_2: StepKind[] = ['setpoints', 'assert', 'wait_until'];

export type StepKind = keyof typeof STEPS;
export type StepOf<Kind extends StepKind> = Static<(typeof STEPS)[Kind]>;
export type Step = { [Kind in StepKind]: StepOf<Kind> }[StepKind];

export const stepKindsIn = (value: object): StepKind[] =>
  (Object.keys(STEPS) as StepKind[]).filter((kind) => Object.hasOwn(value, kind));

/** A step's expression, and the key that it is under. */
export function conditionOf(step: Step): { key: string; text: string } | undefined {
  if ('assert' in step) return { key: 'assert', text: step.assert };
  if ('wait_until' in step) return { key: 'wait_until', text: step.wait_until };
  return 'until' in step && step.until !== undefined ? { key: 'until', text: step.until } : undefined;
}

/** The script around its steps, each of which is checked against the schema of its own kind. */
export const ScriptOutline = strict({
  version: Optional(Type.Enum([1, SCRIPT_VERSION])),
  comment,
  mode: Optional(TimeModel),
  embodiment: Optional(Identifier),
  embodiments: Optional(set(Identifier, 1)),
  channels: Optional(Type.Array(Channel)),
  admin: Optional(set(AdminOperation)),
  seed: Optional(U53),
  task: Optional(Text),
  steps: Type.Unsafe<Step[]>({ type: 'array', items: { type: 'object' } }),
});
export type Script = Static<typeof ScriptOutline>;
