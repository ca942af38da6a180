import { isTerminal } from '#shared/awp/tables/lifecycle.ts';
import { PROTOCOL_VERSION, type Params, type RequestMethod, type Result } from '#shared/awp/methods.ts';
import type { AdminOperation } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { HostAction } from './action.ts';
import { declaredChannel } from './channels.ts';
import type { Connection } from './connection.ts';
import type { Host } from './host.ts';
import { RequestError } from './refusal.ts';
import type { HostSession } from './session.ts';
import { validateTask } from './sessions.ts';

/** A request with valid params. Some are answered later, and some answers have to precede notifications. */
export interface Call<Method extends RequestMethod = RequestMethod> {
  host: Host;
  connection: Connection;
  message: unknown;
  params: Params<Method>;
  receivedNs: number;
  answer: (result: Result<Method>) => void;
  refuse: (refusal: RequestError) => void;
}

type Caller = Pick<Call, 'connection'>;

function agentOf({ connection }: Caller): Params<'initialize'> {
  if (!connection.agent) throw new RequestError('Invalid request', 'Call initialize first.');
  return connection.agent;
}

function sessionOf({ connection }: Caller): HostSession {
  if (!connection.session) throw new RequestError('Invalid request', 'This connection has no session.');
  return connection.session;
}

function openSessionOf(call: Caller, needs?: AdminOperation): HostSession {
  const session = sessionOf(call);
  if (session.closing) throw new RequestError('AWP_SESSION_EXPIRED', 'The session is closing.');
  if (needs && !session.grants.admin.includes(needs))
    throw new RequestError('AWP_FORBIDDEN', `This session was not granted ${needs}.`);
  return session;
}

function requireNoSession(call: Caller): void {
  agentOf(call);
  if (call.connection.session)
    throw new RequestError('AWP_SESSION_EXISTS', 'A connection carries one session.');
}

function actionOf(session: HostSession, id: string): HostAction {
  const action = session.actions.find(id);
  if (!action) throw new RequestError('AWP_ACTION_UNKNOWN', 'This session has no action with this id.');
  return action;
}

/** A method of a feature that is not advertised counts as unknown (AWP-VER-007). */
export function isOffered(method: RequestMethod, { capabilities, time_models }: WorldManifest): boolean {
  if (method === 'task.update') return capabilities?.task === true;
  if (method === 'world.snapshot' || method === 'world.restore') return capabilities?.snapshot === true;
  return method !== 'world.tick' || time_models.includes('lockstep');
}

export const METHODS: { [Method in RequestMethod]: (call: Call<Method>) => void } = {
  initialize({ host, connection, params, answer }) {
    if (!params.protocol_versions.includes(PROTOCOL_VERSION))
      throw new RequestError('AWP_VERSION_UNSUPPORTED', `This world speaks ${PROTOCOL_VERSION}.`);
    connection.agent = params;
    answer(host.manifest);
    if (connection.peer.isApprover) host.approvals.addApprover(connection);
  },

  ping({ host, connection, params, receivedNs, answer }) {
    if (params.last_status_seq !== undefined) connection.session?.acknowledge(params.last_status_seq);
    answer({ origin_ns: params.origin_ns, receive_ns: receivedNs, transmit_ns: host.simulation.clockNs });
  },

  'world.manifest'(call) {
    agentOf(call);
    call.answer(call.host.manifest);
  },

  'session.open'(call) {
    const { host, connection } = call;
    requireNoSession(call);
    const session = host.sessions.open(connection, agentOf(call), call.params);
    call.answer(host.sessions.describe(session, connection));
    session.enter('ready', 'opened');
    // AWP gives a newcomer no way to ask.
    if (host.admission.isEStopEngaged) host.announceEStop(session);
    session.channels.sendOwed();
  },

  'session.resume'(call) {
    const { host, connection } = call;
    if (connection.session) openSessionOf(call);
    requireNoSession(call);
    const session = host.sessions.resume(connection, call.params);
    const ready = host.sessions.describe(session, connection);
    call.answer({ ...ready, replay_to_status_seq: session.statusSeq, safe_state: session.isInSafeState });
    session.replay();
    session.enter('active', 'resumed');
    session.channels.restart();
    session.channels.sendOwed();
  },

  'session.close'(call) {
    call.host.sessions.close(sessionOf(call), 'session_closed', () => call.answer({}));
  },

  'session.transfer'(call) {
    call.answer(call.host.sessions.offerTransfer(openSessionOf(call), call.params.expires_in_ms));
  },

  'task.update'(call) {
    const session = openSessionOf(call);
    validateTask(call.params.task);
    session.task = call.params.task;
    call.answer({});
  },

  'obs.subscribe'(call) {
    const { channels } = openSessionOf(call);
    const wanted = call.params.channels.map(
      (it) => [declaredChannel(call.host.manifest, it.channel), it] as const,
    );
    for (const [channel] of wanted)
      if (!channels.mayRead(channel))
        throw new RequestError('AWP_FORBIDDEN', `This session may not read ${channel.id}.`);
    for (const [channel, subscription] of wanted) channels.subscribe(channel, subscription);
    call.answer({ granted: channels.granted });
    channels.sendOwed();
  },

  'obs.unsubscribe'(call) {
    const { channels } = openSessionOf(call);
    const unwanted = call.params.channels.map((id) => declaredChannel(call.host.manifest, id));
    for (const channel of unwanted) channels.unsubscribe(channel);
    call.answer({ granted: channels.granted });
  },

  'action.submit'(call) {
    const action = call.host.admission.submit(openSessionOf(call), call.params, call.receivedNs);
    const { action_id, state, status_seq, ts_mono_ns, reason } = action.status;
    const admission = { received_ts_mono_ns: action.receivedNs, approval_id: action.approvalId };
    call.answer({ action_id, state, status_seq, ts_mono_ns, reason, ...admission });
  },

  'action.cancel'(call) {
    const action = actionOf(openSessionOf(call), call.params.action_id);
    if (!isTerminal(action.state)) action.cancel('cancelled_by_agent', 'result');
    call.answer(action.status);
  },

  'action.status'(call) {
    call.answer(actionOf(sessionOf(call), call.params.action_id).status);
  },

  'world.tick'(call) {
    const answer = (tick: number) => call.answer({ tick });
    call.host.barrier.enter(openSessionOf(call), call.params, { answer, refuse: call.refuse });
  },

  'world.snapshot'(call) {
    call.answer({ snapshot_token: openSessionOf(call, 'snapshot').simulation.snapshot() });
  },

  'world.restore'(call) {
    const { id, simulation } = openSessionOf(call, 'restore');
    const restore = simulation.findSnapshot(call.params.snapshot_token);
    call.host.replaceState({ initiator: id, kind: 'restore' }, restore);
    call.answer({ tick: simulation.tick });
  },

  'world.reset'(call) {
    const { id, simulation } = openSessionOf(call, 'reset');
    const { initial_states = [], capabilities } = call.host.manifest;
    const { initial_state = initial_states[0], seed } = call.params;
    if (!initial_states.some((name) => name === initial_state))
      throw new RequestError('AWP_PARAMS_INVALID', `The initial states are ${initial_states.join(', ')}.`);
    call.host.replaceState({ initiator: id, kind: 'reset', initial_state }, () => {
      if (seed !== undefined && capabilities?.seed) simulation.seed(seed);
      simulation.reset(initial_state);
    });
    call.answer({ tick: simulation.tick });
  },

  'safety.approval.respond'({ host, connection, params, message, answer }) {
    host.approvals.respond(connection, params, message);
    answer({});
  },
};
