import type { RpcMessage } from '../awp/json-rpc.ts';
import { conforms } from '../awp/validation.ts';
import type { Report } from '../model/action-table.ts';

/** A message of the world's that carries a `status_seq`. */
export interface Sequenced {
  seq: number;
  /** What it tells, in words that are the same when it is delivered again. */
  subject: string;
  stampNs?: number;
  /** Set if it tells of an action. */
  status?: Report;
  /** Set on the result of a submission. */
  receivedNs?: number;
}

const ofStatus = (status: Report): Sequenced => ({
  seq: status.status_seq,
  subject: `action “${status.action_id}” ${status.state}`,
  stampNs: status.ts_mono_ns,
  status,
});

/** A status pull is left out, since it consumes no number (AWP-CTL-008). */
export function readSequenced(message: RpcMessage, method: string | undefined): Sequenced | undefined {
  if (message.type === 'result') {
    const { result } = message;
    if (method === 'action.submit' && conforms('action-submit-result', result))
      return { ...ofStatus(result), receivedNs: result.received_ts_mono_ns };
    if (method === 'action.cancel' && conforms('action-cancel-result', result)) {
      const { action_id, state, status_seq } = result;
      return ofStatus({ action_id, state, status_seq });
    }
  } else if (message.type === 'notification') {
    const { params } = message;
    if (method === 'action.status' && conforms('action-status', params)) return ofStatus(params);
    if (method === 'world.event' && conforms('world-event', params))
      return { seq: params.status_seq, subject: `event ${params.event}`, stampNs: params.ts_mono_ns };
    if (method === 'session.state' && conforms('session-state', params))
      return { seq: params.status_seq, subject: `session ${params.state}`, stampNs: params.ts_mono_ns };
  }
  return undefined;
}
