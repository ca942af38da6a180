import type { Problem } from '../base/problem.ts';
import type { RpcError } from './schemas/world.ts';

const entry = (code: number, retry: 'retryable' | 'final', title: string, advice: string) => ({
  code,
  retryable: retry === 'retryable',
  title,
  advice,
});

/** The error registry, by wire `message`: JSON-RPC's own errors, then AWP's. */
export const ERRORS = {
  'Parse error': entry(-32700, 'final', 'The message was not JSON', 'Look at the message in the Wire view.'),
  'Invalid request': entry(
    -32600,
    'final',
    'The world cannot take this request now',
    'Check that a session is open.',
  ),
  'Method not found': entry(
    -32601,
    'final',
    'The world does not offer this',
    'Check the capabilities in its manifest.',
  ),
  'Invalid params': entry(
    -32602,
    'final',
    'The request was malformed',
    'Look at the request in the Wire view.',
  ),
  'Internal error': entry(-32603, 'final', 'The world had an internal error', 'Look in the world’s own log.'),
  AWP_VERSION_UNSUPPORTED: entry(1001, 'final', 'No common protocol version', 'The studio speaks AWP 0.1.'),
  AWP_MALFORMED: entry(1002, 'final', 'The message was malformed', 'Look at the message in the Wire view.'),
  AWP_EMBODIMENT_UNAVAILABLE: entry(
    2001,
    'retryable',
    'The embodiment is held by another session, or offline',
    'Connect as an observer, or try again once its holder has closed.',
  ),
  AWP_TIME_MODEL_UNSUPPORTED: entry(
    2002,
    'final',
    'The world does not run in this time model now',
    'Choose the other time model.',
  ),
  AWP_SESSION_EXPIRED: entry(2003, 'final', 'The session has expired or is closing', 'Open a new session.'),
  AWP_SESSION_EXISTS: entry(2004, 'final', 'This connection already has a session', 'Close it first.'),
  AWP_SESSION_UNKNOWN: entry(
    2005,
    'final',
    'The world no longer has this session',
    'Open a new session. No action or grant survived.',
  ),
  AWP_INTEGER_RANGE: entry(
    2006,
    'final',
    'An integer was above 2^53 − 1',
    'AWP ends the session for this. Fix the sender, then open a new one.',
  ),
  AWP_CHANNEL_UNKNOWN: entry(
    2007,
    'final',
    'The world has no such channel',
    'Choose a channel from its manifest.',
  ),
  AWP_PARAMS_INVALID: entry(3001, 'final', 'The world refused the params', 'Change them and send again.'),
  AWP_BUSY: entry(
    3002,
    'retryable',
    'Something else is running',
    'Wait for it, or send with the queue or replace policy.',
  ),
  AWP_QUEUE_FULL: entry(
    3003,
    'retryable',
    'The action queue is full',
    'Wait for a queued action to start, or cancel one.',
  ),
  AWP_ACTION_ID_CONFLICT: entry(
    3004,
    'final',
    'This action id was used for other content',
    'Send it under a new id.',
  ),
  AWP_ESTOP_ACTIVE: entry(
    3005,
    'retryable',
    'The world’s e-stop is engaged',
    'Release it at the world, then send again.',
  ),
  AWP_TICK_NOT_AUTHORIZED: entry(
    3006,
    'final',
    'This session may not advance the world',
    'Open a session as an agent, with the tick grant.',
  ),
  AWP_STALE_INTENT: entry(
    3007,
    'retryable',
    'The basis was missing or too old',
    'Send again with a fresh frame as its basis.',
  ),
  AWP_ACTION_UNKNOWN: entry(
    3008,
    'final',
    'The world does not know this action',
    'It was never admitted, or ended long ago.',
  ),
  AWP_TICK_MISMATCH: entry(3009, 'final', 'The world is at another tick', 'Nothing advanced. Step again.'),
  AWP_FORBIDDEN: entry(
    4001,
    'final',
    'This session was not granted that',
    'Open a session that asks for the grant.',
  ),
  AWP_ENVELOPE_EXCEEDED: entry(
    4002,
    'final',
    'Outside the safety envelope',
    'Keep within the envelope’s limits and send again.',
  ),
  AWP_APPROVAL_DENIED: entry(4003, 'final', 'An approver denied it', 'Ask the approver why.'),
  AWP_APPROVAL_TIMEOUT: entry(
    4004,
    'retryable',
    'No approver answered in time',
    'Check that an approver is connected, then send again.',
  ),
} as const;

export type ErrorName = keyof typeof ERRORS;

/** The error object that a peer sends for a registered error. */
export function rpcError(name: ErrorName, data: Partial<RpcError['data']> = {}): RpcError {
  const { code, retryable } = ERRORS[name];
  return { code, message: name, data: { retryable, ...data } };
}

/** Says what an error from a world means, and what to do next. */
export function explainError({ code, message, data }: RpcError): Problem {
  const known = Object.values(ERRORS).find((error) => error.code === code);
  const waitMs = data?.retry_after_ms;
  // A rate limit shares its code with the envelope's other bounds (AWP-ENV-004).
  const isRateLimit = known === ERRORS.AWP_ENVELOPE_EXCEEDED && data?.retryable && waitMs !== undefined;
  return {
    kind: 'refused',
    title: isRateLimit ? 'Over the world’s rate limit' : (known?.title ?? 'The world refused the request'),
    code: `${message} (${code})`,
    detail: data?.detail,
    advice: waitMs === undefined ? known?.advice : `Send again in ${waitMs} ms of the world’s time.`,
  };
}
