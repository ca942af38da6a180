// What an AWCP executor says, as far as a delegator reads it.
import Type, { type Static } from 'typebox';
import { ProblemError } from '#shared/base/problem.ts';

const { Literal, Optional } = Type;
const Text = Type.String();

export const WIRE_VERSION = '1';

const Failure = Type.Object({ code: Optional(Text), message: Optional(Text), hint: Optional(Text) });
type Failure = Static<typeof Failure>;

export const InviteReply = Type.Union([
  Type.Object({
    type: Literal('ACCEPT'),
    executorConstraints: Optional(
      Type.Object({
        acceptedAccessMode: Optional(Text),
        maxTtlSeconds: Optional(Type.Number({ exclusiveMinimum: 0 })),
      }),
    ),
  }),
  Type.Object({ type: Literal('ERROR'), ...Failure.properties }),
]);

export const StartReply = Type.Object({ type: Optional(Text), ...Failure.properties });

export const TaskEvent = Type.Union([
  Type.Object({ type: Literal('status'), message: Optional(Text), progress: Optional(Type.Number()) }),
  Type.Object({
    type: Literal('snapshot'),
    snapshotId: Text,
    snapshotBase64: Text,
    recommended: Optional(Type.Boolean()),
  }),
  Type.Object({ type: Literal('done'), summary: Optional(Text), recommendedSnapshotId: Optional(Text) }),
  Type.Object({ type: Literal('error'), ...Failure.properties }),
]);
export type TaskEvent = Static<typeof TaskEvent>;

export const TaskResult = Type.Object({
  status: Text,
  summary: Optional(Text),
  snapshotBase64: Optional(Text),
  error: Optional(Type.Union([Failure, Text])),
  reason: Optional(Text),
});
export type TaskResult = Static<typeof TaskResult>;

const TITLES = new Map([
  ['DECLINED', 'The executor declined the review'],
  ['AUTH_FAILED', 'The executor did not accept the token'],
  ['WORKSPACE_TOO_LARGE', 'The excerpt is too large for the executor'],
  ['START_EXPIRED', 'The executor’s invitation ran out before the excerpt arrived'],
  ['EXPIRED', 'The lease ran out before the executor answered'],
  ['CANCELLED', 'The review was cancelled at the executor'],
]);

export const executorFailure = ({ code = '', message, hint }: Failure) =>
  new ProblemError({
    kind: 'refused',
    title: TITLES.get(code) ?? 'The executor failed',
    code: code || undefined,
    detail: message,
    advice: hint,
  });
