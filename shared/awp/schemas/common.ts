import Type, { type Static, type TProperties, type TSchema } from 'typebox';
import { ACTION_STATES, STATUS_REASONS, TERMINAL_STATES } from '../tables/lifecycle.ts';

/** An object to which senders may add only vendor keys; receivers ignore the mark (AWP-VER-004). */
export const closed = <Properties extends TProperties>(properties: Properties, keywords: object = {}) =>
  Type.Object(properties, { 'x-awp-closed': true, ...keywords });

export const list = <Item extends TSchema>(item: Item) => Type.Array(item, { minItems: 1 });
export const set = <Item extends TSchema>(item: Item, minItems = 0) =>
  Type.Array(item, { uniqueItems: true, minItems });

export const Text = Type.String({ minLength: 1 });
export const Count = Type.Integer({ minimum: 1 });
export const Positive = Type.Number({ exclusiveMinimum: 0 });
export const AnyObject = Type.Unsafe<Record<string, unknown>>({ type: 'object' });

export const U53 = Type.Integer({ minimum: 0, maximum: Number.MAX_SAFE_INTEGER });
export const I53 = Type.Integer({ minimum: -Number.MAX_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER });
export const OpaqueId = Type.String({ minLength: 1, maxLength: 128 });
export const Identifier = Type.String({
  minLength: 1,
  maxLength: 128,
  pattern: '^[A-Za-z_][A-Za-z0-9_.:-]*$',
});
export const ProtocolVersion = Type.String({ pattern: '^[0-9]+\\.[0-9]+$' });
const VendorKey = Type.String({ pattern: '^x-[a-z0-9]+\\.[A-Za-z0-9_.-]+$' });
export const Extensions = Type.Unsafe<Record<string, unknown>>({ type: 'object', propertyNames: VendorKey });

/** One of the registered names, or a vendor's own. */
export const registryName = (names: readonly string[]) =>
  Type.Unsafe<string>({ anyOf: [{ enum: names }, VendorKey] });

export const ChannelId = Type.Integer({ minimum: 1, maximum: 65535 });
export const RateHz = Type.Union([Positive, Type.Null()]);
export const ChannelGrant = closed({ channel: Identifier, rate_hz: RateHz, channel_id: ChannelId });
export type ChannelGrant = Static<typeof ChannelGrant>;

export const LatencyStats = closed({ count: U53, p50: U53, p95: U53, max: Type.Optional(U53) });
export type LatencyStats = Static<typeof LatencyStats>;

const PerChannel = { type: 'object', propertyNames: { pattern: '^[1-9][0-9]{0,4}$' } };
export const perChannel = <Value extends TSchema>(value: Value) =>
  Type.Unsafe<Record<string, Static<Value>>>({ ...PerChannel, additionalProperties: value });

const numbers = (length: number) => ({
  type: 'array',
  items: { type: 'number' },
  minItems: length,
  maxItems: length,
});
export type Vec3 = [x: number, y: number, z: number];
export type Quaternion = [x: number, y: number, z: number, w: number];
export const Vec3 = Type.Unsafe<Vec3>(numbers(3));
const Quaternion = Type.Unsafe<Quaternion>(numbers(4));
export const Transform = closed({ p_m: Vec3, q: Quaternion });
export type Transform = Static<typeof Transform>;
const Pose = closed({ frame: Identifier, p_m: Vec3, q: Quaternion });
export type Pose = Static<typeof Pose>;

export const TimeModel = Type.Enum(['lockstep', 'streaming']);
export type TimeModel = Static<typeof TimeModel>;
export const LossClass = Type.Enum(['reliable', 'latest-wins']);
export const SessionState = Type.Enum(['ready', 'active', 'suspended', 'closed']);
export const ActionState = Type.Enum(ACTION_STATES);
export const StatusReason = registryName(Object.keys(STATUS_REASONS));
export const PreemptionPolicy = Type.Enum(['queue', 'replace', 'blend', 'reject']);
export type PreemptionPolicy = Static<typeof PreemptionPolicy>;
export const AdminOperation = Type.Enum(['snapshot', 'restore', 'reset', 'tick']);
export type AdminOperation = Static<typeof AdminOperation>;

const ContentBlock = Type.Unsafe<{ type: string; text?: string }>({
  type: 'object',
  properties: { type: Text },
  required: ['type'],
  if: { properties: { type: { const: 'text' } } },
  then: { properties: { text: { type: 'string' } }, required: ['text'] },
});
export const Task = closed({ content: list(ContentBlock) });
export type Task = Static<typeof Task>;

export type JsonSchema = boolean | Record<string, unknown>;
export const JsonSchema = Type.Unsafe<JsonSchema>({ $ref: 'https://json-schema.org/draft/2020-12/schema' });

/** Every name that a world's `params_schema` may cite as `common.schema.json#/$defs/<name>`. */
export const Common = {
  $defs: {
    u53: U53,
    i53: I53,
    ts_mono_ns: U53,
    ts_sim_ns: I53,
    ts_send_ns: U53,
    agent_ns: U53,
    tick: U53,
    seq: U53,
    status_seq: U53,
    session_id: OpaqueId,
    session_state: SessionState,
    channel_id: ChannelId,
    channel_grant: ChannelGrant,
    latency_stats: LatencyStats,
    per_channel: PerChannel,
    identifier: Identifier,
    action_id: OpaqueId,
    protocol_version: ProtocolVersion,
    vendor_key: VendorKey,
    extensions: Extensions,
    quaternion: Quaternion,
    vec3_m: Vec3,
    transform: Transform,
    pose: Pose,
    time_model: TimeModel,
    loss_class: LossClass,
    action_state: ActionState,
    terminal_state: Type.Enum(TERMINAL_STATES),
    status_reason: StatusReason,
    preemption_policy: PreemptionPolicy,
    admin_operation: AdminOperation,
    content_block: ContentBlock,
    task: Task,
    json_schema: JsonSchema,
  },
};
