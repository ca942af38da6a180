import type { Static } from 'typebox';
import * as action from './action.ts';
import { Common } from './common.ts';
import * as manifest from './manifest.ts';
import * as session from './session.ts';
import * as world from './world.ts';

/** Our definitions, by the name of the canonical schema that each stands for. */
export const SCHEMAS = {
  common: Common,
  'action-cancel-result': action.ActionCancelResult,
  'action-ref': action.ActionRef,
  'action-schema': manifest.ActionType,
  'action-status': action.ActionStatus,
  'action-submit': action.ActionSubmit,
  'action-submit-result': action.ActionSubmitResult,
  'agent-manifest': manifest.AgentManifest,
  'approval-requested': action.ApprovalRequested,
  'approval-respond': action.ApprovalRespond,
  embodiment: manifest.Embodiment,
  'empty-result': world.Empty,
  error: world.RpcError,
  'frame-inline': session.InlineFrame,
  'frame-tree': session.FrameTree,
  'obs-report': session.ReceiverReport,
  'observation-channel': manifest.Channel,
  ping: session.Ping,
  'ping-result': session.PingResult,
  reset: world.Reset,
  'reset-result': world.ResetResult,
  restore: world.Snapshot,
  'safety-policy': manifest.SafetyPolicy,
  'session-open': session.SessionOpen,
  'session-ready': session.SessionReady,
  'session-resume': session.SessionResume,
  'session-state': session.SessionStateChange,
  'session-telemetry': session.SessionTelemetry,
  'session-transfer': session.SessionTransfer,
  'session-transfer-result': session.SessionTransferResult,
  'snapshot-result': world.Snapshot,
  subscribe: session.Subscribe,
  'subscribe-result': session.SubscribeResult,
  'task-update': session.TaskUpdate,
  tick: world.Tick,
  'tick-result': world.TickResult,
  unsubscribe: session.Unsubscribe,
  'world-event': world.WorldEvent,
  'world-manifest': manifest.WorldManifest,
};

export type SchemaName = keyof typeof SCHEMAS;
export type Shape<Name extends SchemaName> = Static<(typeof SCHEMAS)[Name]>;

export const canonicalId = (name: string) =>
  `https://agentworldprotocol.com/schemas/v0.1/${name}.schema.json`;
