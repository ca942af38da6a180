import Type, { type Static } from 'typebox';
import {
  AdminOperation,
  ChannelGrant,
  ChannelId,
  closed,
  Count,
  Extensions,
  I53,
  Identifier,
  LatencyStats,
  list,
  OpaqueId,
  perChannel,
  Positive,
  SessionState,
  set,
  Task,
  Text,
  TimeModel,
  Transform,
  U53,
} from './common.ts';
import { Envelope } from './manifest.ts';

const { Optional } = Type;

export const Subscription = closed({ channel: Identifier, rate_hz: Optional(Positive) });
export type Subscription = Static<typeof Subscription>;

export const SessionOpen = Type.Object(
  {
    mode: TimeModel,
    embodiment: Optional(Identifier),
    embodiments: Optional(set(Identifier, 2)),
    subscribe: Optional(Type.Array(Subscription)),
    action_types: Optional(set(Identifier)),
    admin: Optional(set(AdminOperation)),
    seed: Optional(U53),
    takeover: Optional(Type.Boolean()),
    transfer_token: Optional(Text),
    task: Optional(Task),
    extensions: Optional(Extensions),
  },
  { not: { required: ['embodiment', 'embodiments'] }, dependentRequired: { takeover: ['transfer_token'] } },
);
export type SessionOpen = Static<typeof SessionOpen>;

export const FrameTree = closed({
  frames: list(
    closed({
      id: Identifier,
      parent: Type.Union([Identifier, Type.Null()]),
      dynamic: Optional(Type.Boolean()),
      transform: Optional(Transform),
    }),
  ),
});
export type FrameTree = Static<typeof FrameTree>;

const StreamEndpoint = Type.Object({
  binding: Type.Enum(['inline', 'ws', 'grpc', 'webrtc', 'webtransport', 'shm']),
  url: Optional(Type.String()),
  signaling: Optional(Type.String()),
  channels: Optional(Type.Array(ChannelId)),
  max_frame_bytes: Optional(Type.Integer({ minimum: 1024 })),
});

export const SessionReady = Type.Object({
  session_id: OpaqueId,
  session_token: Type.String({ minLength: 16 }),
  reconnect_window_ms: Type.Integer({ minimum: 0 }),
  heartbeat_interval_ms: Type.Integer({ minimum: 100 }),
  granted: closed({
    channels: Type.Array(ChannelGrant),
    action_types: set(Identifier),
    envelopes: Type.Array(Envelope),
    admin: Optional(set(AdminOperation)),
    expires_at: Optional(U53),
  }),
  stream_endpoints: Type.Array(StreamEndpoint, {
    minItems: 1,
    contains: { properties: { binding: { const: 'inline' } } },
  }),
  frame_tree: Optional(FrameTree),
  clock_anchor: Optional(Type.String({ format: 'date-time' })),
  tick: Optional(U53),
  replay_to_status_seq: Optional(U53),
  safe_state: Optional(Type.Boolean()),
  extensions: Optional(Extensions),
});
export type SessionReady = Static<typeof SessionReady>;

export const SessionResume = closed({ session_token: Text, last_status_seq: U53 });
export const SessionTransfer = closed({ expires_in_ms: Optional(Type.Integer({ minimum: 1000 })) });
export const SessionTransferResult = closed({ transfer_token: Text, expires_in_ms: Count });

export const SessionStateChange = closed({
  state: SessionState,
  status_seq: U53,
  ts_mono_ns: U53,
  reason: Optional(
    Type.Enum([
      'opened',
      'first_activity',
      'connection_lost',
      'connection_replaced',
      'resumed',
      'session_closed',
      'window_expired',
      'world_shutdown',
      'transferred',
      'protocol_error',
    ]),
  ),
});

export const SessionTelemetry = closed({
  window_ms: Count,
  observation_latency_ns: Optional(LatencyStats),
  admission_latency_ns: Optional(LatencyStats),
  observation_to_action_ns: Optional(LatencyStats),
  command_latency_ns: Optional(LatencyStats),
  channels: Optional(perChannel(LatencyStats)),
});

export const Ping = closed({ origin_ns: U53, last_status_seq: Optional(U53) });
export const PingResult = closed({ origin_ns: U53, receive_ns: U53, transmit_ns: U53 });
export type PingResult = Static<typeof PingResult>;

export const TaskUpdate = closed({ task: Task });

export const Subscribe = closed({ channels: list(Subscription) });
export const Unsubscribe = closed({ channels: set(Identifier, 1) });
export const SubscribeResult = closed({ granted: Type.Array(ChannelGrant) });

export const InlineFrame = closed({
  channel_id: ChannelId,
  seq: U53,
  ts_mono_ns: U53,
  flags: Type.Integer({ minimum: 0, maximum: 255 }),
  payload_b64: Type.String({ pattern: '^[A-Za-z0-9+/]*={0,2}$' }),
  tick: Optional(U53),
  ts_sim_ns: Optional(I53),
  ts_send_ns: Optional(U53),
});
export type InlineFrame = Static<typeof InlineFrame>;

export const ReceiverReport = closed({
  window_ms: Count,
  sync: closed({ offset_ns: I53, rtt_ns: U53, samples: Optional(U53) }),
  channels: perChannel(
    closed({ frames: U53, gaps: U53, jitter_ns: Optional(U53), staleness_ns: Optional(LatencyStats) }),
  ),
  decision_latency_ns: Optional(LatencyStats),
});
