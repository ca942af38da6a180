import type { SchemaName, Shape } from './schemas/registry.ts';

export const PROTOCOL_VERSION = '0.1';
export const SUBPROTOCOL = 'awp';

export const REQUESTS = {
  initialize: { params: 'agent-manifest', result: 'world-manifest' },
  ping: { params: 'ping', result: 'ping-result' },
  'world.manifest': { params: 'empty-result', result: 'world-manifest' },
  'session.open': { params: 'session-open', result: 'session-ready' },
  'session.resume': { params: 'session-resume', result: 'session-ready' },
  'session.close': { params: 'empty-result', result: 'empty-result' },
  'session.transfer': { params: 'session-transfer', result: 'session-transfer-result' },
  'task.update': { params: 'task-update', result: 'empty-result' },
  'obs.subscribe': { params: 'subscribe', result: 'subscribe-result' },
  'obs.unsubscribe': { params: 'unsubscribe', result: 'subscribe-result' },
  'action.submit': { params: 'action-submit', result: 'action-submit-result' },
  'action.cancel': { params: 'action-ref', result: 'action-cancel-result' },
  'action.status': { params: 'action-ref', result: 'action-status' },
  'world.tick': { params: 'tick', result: 'tick-result' },
  'world.snapshot': { params: 'empty-result', result: 'snapshot-result' },
  'world.restore': { params: 'restore', result: 'reset-result' },
  'world.reset': { params: 'reset', result: 'reset-result' },
  'safety.approval.respond': { params: 'approval-respond', result: 'empty-result' },
} as const satisfies Record<string, { params: SchemaName; result: SchemaName }>;

export const NOTIFICATIONS = {
  'action.status': 'action-status',
  'world.event': 'world-event',
  'session.state': 'session-state',
  'session.telemetry': 'session-telemetry',
  'obs.frame': 'frame-inline',
  'cmd.frame': 'frame-inline',
  'obs.report': 'obs-report',
  'safety.approval_requested': 'approval-requested',
} as const satisfies Record<string, SchemaName>;

export type RequestMethod = keyof typeof REQUESTS;
export type NotificationMethod = keyof typeof NOTIFICATIONS;
export type Params<Method extends RequestMethod> = Shape<(typeof REQUESTS)[Method]['params']>;
export type Result<Method extends RequestMethod> = Shape<(typeof REQUESTS)[Method]['result']>;
export type Notice<Method extends NotificationMethod> = Shape<(typeof NOTIFICATIONS)[Method]>;

export const isRequestMethod = (method: string): method is RequestMethod => Object.hasOwn(REQUESTS, method);
export const isNotificationMethod = (method: string): method is NotificationMethod =>
  Object.hasOwn(NOTIFICATIONS, method);

/** Whether AWP has such a message from this side. Only `ping` goes both ways. */
export function isSentBy(side: 'agent' | 'world', type: 'request' | 'notification', method: string): boolean {
  if (type === 'request') return side === 'agent' ? isRequestMethod(method) : method === 'ping';
  return (
    isNotificationMethod(method) && (method === 'cmd.frame' || method === 'obs.report') === (side === 'agent')
  );
}

/** The methods that flow when nothing happens. */
export const isHeartbeatMethod = (method: string | undefined) =>
  method === 'ping' || method === 'session.telemetry' || method === 'obs.report';
