import Type, { type Static } from 'typebox';
import { AnyObject, closed, Count, Identifier, registryName, U53 } from './common.ts';

const { Optional } = Type;

export const Empty = closed({});
export const Tick = closed({ expected_tick: U53, count: Optional(Count) });
export const TickResult = closed({ tick: U53 });
export const Snapshot = closed({ snapshot_token: Type.String({ minLength: 8 }) });
export const Reset = closed({ initial_state: Optional(Identifier), seed: Optional(U53) });
export const ResetResult = closed({ tick: Optional(U53) });

const ResetDetail = Type.Object({
  initiator: Type.String(),
  kind: Type.Enum(['reset', 'restore']),
  initial_state: Optional(Type.String()),
});

export const WorldEvent = Type.Object(
  {
    event: registryName([
      'entity_appeared',
      'entity_removed',
      'collision',
      'e_stop_engaged',
      'e_stop_released',
      'envelope_violation',
      'grant_expired',
      'safe_state_entered',
      'safe_state_exited',
      'channel_degraded',
      'world_resetting',
      'world_shutdown',
      'embodiment_transferred',
    ]),
    status_seq: U53,
    ts_mono_ns: U53,
    tick: Optional(U53),
    detail: Optional(AnyObject),
  },
  {
    if: { properties: { event: { const: 'world_resetting' } } },
    then: { required: ['detail'], properties: { detail: ResetDetail } },
  },
);
export type WorldEvent = Static<typeof WorldEvent>;

export const RpcError = closed(
  {
    code: Type.Integer(),
    message: Type.String({ pattern: '^AWP_[A-Z_]+$|^[A-Z][A-Za-z ]+$' }),
    data: Optional(
      Type.Object({
        retryable: Type.Boolean(),
        retry_after_ms: Optional(Type.Integer({ minimum: 0 })),
        detail: Optional(Type.String()),
        tick: Optional(Type.Unknown()),
      }),
    ),
  },
  { if: { properties: { code: { minimum: -32768, maximum: -32000 } } }, else: { required: ['data'] } },
);
export type RpcError = Static<typeof RpcError>;
