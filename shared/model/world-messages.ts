// What a world's replies and notifications change in a session.
import { ERRORS } from '../awp/errors.ts';
import type { RpcError } from '../awp/schemas/world.ts';
import { conforms } from '../awp/validation.ts';
import { valueAt } from '../base/json.ts';
import type { RecordOf } from '../data/records.ts';
import type { ActionTable } from './action-table.ts';
import type { PendingRequest } from './exchanges.ts';
import type { LinkHealth } from './link-health.ts';
import type { EventLog } from './event-log.ts';
import { readSubmit } from './read-submit.ts';
import { taskText, type SessionFold } from './session-fold.ts';

interface Tables {
  actions: ActionTable;
  events: EventLog;
  health: LinkHealth;
}

export function endSession(
  actions: ActionTable,
  session: SessionFold,
  timeNs: number,
  state: 'closed' | 'lost',
): void {
  if (!session.isOpen) return;
  session.end(timeNs, state);
  actions.sessionEnded(session, timeNs);
}

function applyActionResult(
  actions: ActionTable,
  session: SessionFold,
  record: RecordOf<'message'>,
  method: string,
  result: unknown,
): void {
  if (conforms('action-status', result)) {
    actions.reported(session, record, result);
  } else if (conforms('action-cancel-result', result)) {
    const { action_id, state, status_seq } = result;
    // The reason is implicit in a cancel's result.
    const reason =
      method === 'action.cancel' && state.startsWith('cancel') ? 'cancelled_by_agent' : undefined;
    actions.reported(session, record, { action_id, state, status_seq, reason });
  }
}

export function applyResult(
  actions: ActionTable,
  session: SessionFold,
  record: RecordOf<'message'>,
  { method, params }: PendingRequest,
  result: unknown,
): void {
  const { timeNs } = record;
  switch (method) {
    case 'obs.subscribe':
    case 'obs.unsubscribe':
      if (conforms('subscribe-result', result)) session.grant(timeNs, result.granted);
      break;
    case 'action.submit':
    case 'action.cancel':
    case 'action.status':
      applyActionResult(actions, session, record, method, result);
      break;
    case 'world.tick':
    case 'world.reset':
    case 'world.restore':
      if (conforms('tick-result', result)) session.reach(timeNs, result.tick);
      break;
    case 'task.update':
      session.change(timeNs, { task: taskText(valueAt(params, ['task'])) });
      break;
    case 'session.close':
      endSession(actions, session, timeNs, 'closed');
      break;
  }
}

export function applyRefusal(
  actions: ActionTable,
  session: SessionFold,
  record: RecordOf<'message'>,
  { method, params }: PendingRequest,
  error: RpcError,
): void {
  const submit = method === 'action.submit' && readSubmit(params);
  if (submit) actions.refused(session, record, submit.action_id, error);
  // A late joiner learns of an e-stop only this way.
  if (error.code === ERRORS.AWP_ESTOP_ACTIVE.code) session.change(record.timeNs, { eStop: 'engaged' });
}

export function applyNotification(
  { actions, events, health }: Tables,
  session: SessionFold,
  record: RecordOf<'message'>,
  method: string,
  params: unknown,
): void {
  const { timeNs } = record;
  if (method === 'action.status' && conforms('action-status', params)) {
    session.clock.stamp(timeNs, params.ts_mono_ns);
    actions.reported(session, record, params);
  } else if (
    method === 'world.event' &&
    conforms('world-event', params) &&
    session.isNews(params.status_seq)
  ) {
    events.add({ timeNs, event: params.event, detail: params.detail });
    session.worldEvent(timeNs, params);
    if (params.event === 'e_stop_engaged') events.addIncident(timeNs, 'e-stop');
    if (params.event === 'embodiment_transferred') events.addIncident(timeNs, 'takeover');
  } else if (
    method === 'session.state' &&
    conforms('session-state', params) &&
    session.isNews(params.status_seq)
  ) {
    session.clock.stamp(timeNs, params.ts_mono_ns);
    if (params.state === 'closed') endSession(actions, session, timeNs, 'closed');
    else session.change(timeNs, { state: params.state });
  } else if (method === 'session.telemetry' && conforms('session-telemetry', params)) {
    health.telemetry(timeNs, params);
  }
}
