const WAITING_STATES = ['pending_approval', 'queued', 'accepted'] as const;
const RUNNING_STATES = ['executing', 'cancelling'] as const;
export const TERMINAL_STATES = ['rejected', 'completed', 'failed', 'preempted', 'cancelled'] as const;
export const ACTION_STATES = [...WAITING_STATES, ...RUNNING_STATES, ...TERMINAL_STATES] as const;

export type ActionState = (typeof ACTION_STATES)[number];
export type TerminalState = (typeof TERMINAL_STATES)[number];

const isOneOf = (states: readonly string[], state: string) => states.includes(state);
export const isWaiting = (state: string) => isOneOf(WAITING_STATES, state);
export const isRunning = (state: string) => isOneOf(RUNNING_STATES, state);
export const isTerminal = (state: string): state is TerminalState => isOneOf(TERMINAL_STATES, state);

/** The reason registry (AWP-LIF-004), each with what it means to a person. */
export const STATUS_REASONS = {
  params_invalid: 'The params do not fit the action’s schema.',
  forbidden: 'The session no longer holds the grant for it.',
  envelope: 'It broke a limit of the safety envelope.',
  approval_denied: 'An approver denied it.',
  approval_timeout: 'No approver answered in time.',
  deadline_exceeded: 'Its deadline, or the type’s longest duration, ran out.',
  stale_intent: 'Its basis was too old by the time it could start.',
  cancelled_by_agent: 'This session cancelled it.',
  superseded: 'A newer action replaced it before it started.',
  e_stop: 'The world’s e-stop was engaged.',
  connection_lost: 'The world’s watchdog fired while it ran.',
  safe_state: 'The world entered its safe state before it started.',
  session_closed: 'The session closed.',
  world_reset: 'The world was reset or restored.',
  transferred: 'The embodiment was handed to another session.',
  abort_failed: 'The world could not stop it safely in time.',
  watchdog: 'Command frames stopped arriving.',
  world_error: 'The world had an internal fault.',
} as const;

export type StatusReason = keyof typeof STATUS_REASONS;

export const explainReason = (reason: string): string | undefined =>
  Object.hasOwn(STATUS_REASONS, reason) ? STATUS_REASONS[reason as StatusReason] : undefined;

const WITHDRAWN = [
  'cancelled_by_agent',
  'e_stop',
  'safe_state',
  'session_closed',
  'world_reset',
  'transferred',
  'superseded',
] as const;
const ABORTED = ['cancelled_by_agent', 'session_closed', 'world_reset'] as const;
const TOO_LATE = ['deadline_exceeded', 'stale_intent'] as const;
const RECHECKED = [...TOO_LATE, 'forbidden', 'envelope'] as const;

type Edges = Partial<Record<ActionState, readonly StatusReason[]>>;

/**
 * Every transition that a status can report (AWP-LIF-001), with the registered reasons that it may carry.
 * A refusal at submission is an error reply, and so is not here.
 */
export const TRANSITIONS: Partial<
  Record<ActionState | 'submitted' | 'unknown' | 'in_shadow' | 'shadow', Edges>
> = {
  submitted: { pending_approval: [], queued: [], accepted: [] },
  pending_approval: {
    queued: [],
    accepted: [],
    rejected: ['approval_denied', 'approval_timeout', ...RECHECKED],
    cancelled: WITHDRAWN,
  },
  queued: { accepted: [], rejected: RECHECKED, cancelled: WITHDRAWN },
  accepted: { executing: [], rejected: TOO_LATE, cancelled: WITHDRAWN },
  executing: {
    completed: [],
    failed: ['deadline_exceeded', 'e_stop', 'connection_lost', 'envelope', 'watchdog', 'world_error'],
    preempted: ['transferred'],
    cancelling: ABORTED,
  },
  cancelling: { cancelled: ABORTED, failed: ['e_stop', 'connection_lost', 'abort_failed', 'world_error'] },
};

/** What two submissions must share to be the same (AWP-ACT-009). */
export const SUBMISSION_CONTENT = [
  'type',
  'params',
  'embodiment_id',
  'preempt',
  'deadline_ms',
  'basis_ts_mono_ns',
  'valid_until_ns',
] as const;
