import Type, { type Static } from 'typebox';
import { STANDARD_MODALITIES } from '../tables/modalities.ts';
import {
  AnyObject,
  closed,
  Count,
  Extensions,
  Identifier,
  JsonSchema,
  list,
  LossClass,
  Positive,
  PreemptionPolicy,
  ProtocolVersion,
  RateHz,
  registryName,
  set,
  Text,
  TimeModel,
  Vec3,
} from './common.ts';

const { Optional } = Type;
const Flag = Optional(Type.Boolean());
const Party = Type.Object({ name: Text, version: Text, vendor: Text });

export const AgentManifest = Type.Object({
  protocol_versions: set(ProtocolVersion, 1),
  agent: Party,
  consumes_modalities: set(Text, 1),
  time_models: Optional(set(TimeModel, 1)),
  max_obs_rate_hz: Optional(Positive),
  extensions: Optional(Extensions),
});

export const Embodiment = Type.Object(
  {
    id: Identifier,
    kind: Text,
    action_types: set(Identifier),
    channels: set(Identifier),
    shared_control: Flag,
    arbitration: Optional(Type.String()),
    multi_bind_group: Optional(Identifier),
    description: Optional(Type.String()),
  },
  {
    if: { required: ['shared_control'], properties: { shared_control: { const: true } } },
    then: { required: ['arbitration'] },
  },
);
export type Embodiment = Static<typeof Embodiment>;

export const Channel = Type.Object({
  id: Identifier,
  modality: registryName(STANDARD_MODALITIES),
  rate_hz: RateHz,
  loss_class: LossClass,
  schema: AnyObject,
  keyframe_interval: Optional(Count),
  stale_after_ms: Optional(Count),
});
export type Channel = Static<typeof Channel>;

export const ActionType = Type.Object(
  {
    type: Identifier,
    params_schema: JsonSchema,
    duration: Type.Enum(['instant', 'extended', 'streaming']),
    preemption: Type.Union([PreemptionPolicy, set(PreemptionPolicy, 1)]),
    concurrency_group: Optional(Identifier),
    max_queue: Optional(Count),
    requires_approval: Flag,
    command_channel: Optional(Identifier),
    watchdog_ms: Optional(Count),
    max_abort_ms: Optional(Count),
    max_duration_ms: Optional(Count),
    description: Optional(Type.String()),
  },
  {
    if: { properties: { duration: { const: 'streaming' } } },
    then: { required: ['command_channel', 'watchdog_ms'] },
    else: { properties: { command_channel: false, watchdog_ms: false } },
  },
);
export type ActionType = Static<typeof ActionType>;

const Box = Type.Unsafe<[min: Vec3, max: Vec3]>({ type: 'array', items: Vec3, minItems: 2, maxItems: 2 });

export const Envelope = Type.Object({
  embodiment: Identifier,
  on_violation: Type.Enum(['clamp', 'reject']),
  spatial: Optional(closed({ frame: Identifier, aabb_m: Box })),
  max_velocity_mps: Optional(Positive),
  max_force_n: Optional(Positive),
  max_action_rate_hz: Optional(Positive),
  enforcement: Optional(Type.Enum(['command_check', 'measured', 'both'])),
});
export type Envelope = Static<typeof Envelope>;

export const SafetyPolicy = Type.Object(
  {
    envelopes: Type.Array(Envelope),
    safe_state: Optional(
      closed({ behavior: registryName(['hold', 'safe_stop', 'park']), watchdog_ms: Count }),
    ),
    max_basis_age_ms: Optional(Count),
    approval_timeout_ms: Optional(Count),
    standing_approvals: Flag,
    approval_channel: Optional(Type.String()),
    audit: Optional(closed({ redact_paths: Optional(Type.Array(Type.String({ pattern: '^/' }))) })),
  },
  { $defs: { envelope: Envelope } },
);

const offers = (mode: TimeModel) => ({
  required: ['time_models'],
  properties: { time_models: { type: 'array', contains: { const: mode } } },
});

export const WorldManifest = Type.Object(
  {
    protocol_version: ProtocolVersion,
    world: Party,
    time_models: set(TimeModel, 1),
    tick_policy: Optional(Type.Enum(['on_tick'])),
    tick_authority: Optional(Type.Enum(['any_session', 'barrier'])),
    capabilities: Optional(
      Type.Object({ seed: Flag, snapshot: Flag, replay: Flag, command_channels: Flag, task: Flag }),
    ),
    initial_states: Optional(list(Identifier)),
    embodiments: list(Embodiment),
    observation_channels: list(Channel),
    command_channels: Optional(Type.Array(Channel)),
    action_schemas: list(ActionType),
    safety_policy: SafetyPolicy,
    $defs: Optional(AnyObject),
    extensions: Optional(Extensions),
  },
  {
    allOf: [
      { if: offers('lockstep'), then: { required: ['tick_policy', 'tick_authority'] } },
      { if: offers('streaming'), then: { properties: { safety_policy: { required: ['safe_state'] } } } },
      {
        if: { required: ['command_channels'] },
        then: {
          required: ['capabilities'],
          properties: {
            capabilities: {
              required: ['command_channels'],
              properties: { command_channels: { const: true } },
            },
          },
        },
      },
    ],
  },
);
export type WorldManifest = Static<typeof WorldManifest>;
