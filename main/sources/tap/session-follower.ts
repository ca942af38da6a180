import { ERRORS } from '#shared/awp/errors.ts';
import type { RequestId, RpcMessage } from '#shared/awp/json-rpc.ts';
import { textAt, valueAt } from '#shared/base/json.ts';
import type { AgentState } from './agent-state.ts';
import type { ControlRelay } from './control-relay.ts';
import { busy, type RefusalReason } from './held-requests.ts';
import type { Roster } from './roster.ts';
import { TappedSession } from './tapped-session.ts';

/** A world that answers nothing must not fill the memory. */
const MAX_UNANSWERED = 10_000;
const SESSION_GONE: number[] = [ERRORS.AWP_SESSION_EXPIRED.code, ERRORS.AWP_SESSION_UNKNOWN.code];

/** After any of these, a held submission is no longer what the agent would choose. */
const OVERTAKING_CALLS = new Map<string, RefusalReason>([
  ['action.cancel', busy('The agent sent a cancel while the studio held it.')],
  ['session.transfer', busy('Its embodiment is being transferred.')],
  ['session.close', { error: 'AWP_SESSION_EXPIRED', why: 'Its session is closing.' }],
]);
const OVERTAKING_EVENTS = new Map<unknown, RefusalReason>([
  ['e_stop_engaged', { error: 'AWP_ESTOP_ACTIVE', why: 'The e-stop was engaged while the studio held it.' }],
  ['safe_state_entered', busy('The world entered its safe state while the studio held it.')],
  ['embodiment_transferred', busy('Its embodiment was transferred while the studio held it.')],
  ['world_resetting', busy('The world was reset while the studio held it.')],
]);

interface Call {
  method: string;
  params: unknown;
}

const asksForSession = ({ method }: Call) => method === 'session.open' || method === 'session.resume';

/** What its answer is read with. The params of an action may be a whole trajectory. */
const essentialsOf = (call: Call): Call => ({
  method: call.method,
  params: asksForSession(call) ? call.params : { action_id: textAt(call.params, 'action_id') },
});

const embodimentsIn = (open: unknown) =>
  [valueAt(open, ['embodiments']) ?? valueAt(open, ['embodiment'])]
    .flat()
    .filter((id) => typeof id === 'string');

/** Reads one control connection's messages, to find its agent and keep that agent's session up to date. */
export class SessionFollower {
  readonly #relay: ControlRelay;
  readonly #roster: Roster;
  readonly #unanswered = new Map<RequestId | null, Call>();
  #manifest: unknown;
  #session: TappedSession | undefined;

  constructor(relay: ControlRelay, roster: Roster) {
    this.#relay = relay;
    this.#roster = roster;
  }

  isSessionReady(rpc: RpcMessage): rpc is Extract<RpcMessage, { type: 'result' }> {
    const call = rpc.type === 'result' && this.#unanswered.get(rpc.id);
    return !!call && asksForSession(call);
  }

  /** Takes a message that has been forwarded to the world. */
  agentSaid(rpc: RpcMessage): void {
    if (!('method' in rpc)) return;
    const { log } = this.#relay;
    const { method, params } = rpc;
    if (rpc.type === 'request' && this.#unanswered.size < MAX_UNANSWERED)
      this.#unanswered.set(rpc.id, essentialsOf(rpc));
    if (method === 'initialize') log.agentName = textAt(params, 'agent', 'name');
    if (method === 'action.submit') this.#live?.session.submitted(params);
    if (asksForSession(rpc) && log.agent?.control !== this.#relay) this.#findAgent(rpc);
    const refusal = OVERTAKING_CALLS.get(method);
    if (refusal) this.#live?.agent.held.refuseSubmits(refusal);
  }

  worldSaid(rpc: RpcMessage): void {
    if (rpc.type === 'notification') this.#notified(rpc);
    if (rpc.type !== 'result' && rpc.type !== 'error') return;
    const call = this.#unanswered.get(rpc.id);
    this.#unanswered.delete(rpc.id);
    if (call && rpc.type === 'result') this.#answered(call, rpc.result);
    else if (call && rpc.type === 'error') this.#refused(call, rpc.error.code);
  }

  /** Nothing once the session has ended, or has moved to another connection. */
  get #live(): { agent: AgentState; session: TappedSession } | undefined {
    const { agent } = this.#relay.log;
    const session = this.#session;
    return agent?.control === this.#relay && session?.state === 'open' ? { agent, session } : undefined;
  }

  #findAgent({ method, params }: Call): void {
    const { log } = this.#relay;
    const holder =
      method === 'session.resume' ? this.#roster.holderOf(textAt(params, 'session_token')) : undefined;
    const agent = holder ?? this.#roster.forNewSession(log.agentName, embodimentsIn(params), log.agent);
    // A resume takes the session from its old connection only if the world agrees.
    if (!holder) agent.control = this.#relay;
    log.assign(agent);
  }

  #answered(call: Call, result: unknown): void {
    const { method } = call;
    if (method === 'initialize') this.#manifest = result;
    if (asksForSession(call)) this.#ready(call, result);
    if (!this.#live) return;
    const { agent, session } = this.#live;
    session.noteTime(result);
    if (method === 'session.close') agent.sessionEnded();
    else if (method.startsWith('obs.')) session.grant(valueAt(result, ['granted']));
    else if (method.startsWith('action.') && session.reported(result)) agent.enforceStop();
  }

  #ready({ method, params }: Call, ready: unknown): void {
    const { agent } = this.#relay.log;
    if (!agent || this.#relay.isLost) return;
    const isResume = method === 'session.resume';
    const isLockstep = isResume
      ? valueAt(ready, ['tick']) !== undefined
      : textAt(params, 'mode') === 'lockstep';
    const known = isResume && agent.session?.id === textAt(ready, 'session_id') ? agent.session : undefined;
    this.#session = known ?? new TappedSession(this.#manifest, ready, embodimentsIn(params), isLockstep);
    this.#session.ready(ready);
    agent.sessionReady(this.#relay, this.#session);
  }

  #refused(call: Call, code: number): void {
    const { agent } = this.#relay.log;
    if (call.method === 'action.submit') this.#live?.session.refused(call.params);
    if (!agent || !asksForSession(call) || this.#live) return;
    if (agent.control === this.#relay) agent.control = undefined;
    else if (call.method === 'session.resume' && !agent.control && SESSION_GONE.includes(code))
      agent.sessionEnded();
  }

  #notified({ method, params }: Call): void {
    if (!this.#live) return;
    const { agent, session } = this.#live;
    session.noteTime(params);
    if (method === 'action.status' && session.reported(params)) agent.enforceStop();
    if (method === 'session.state' && textAt(params, 'state') === 'closed') agent.sessionEnded();
    if (method !== 'world.event') return;
    const event = textAt(params, 'event');
    const refusal = OVERTAKING_EVENTS.get(event);
    if (refusal) agent.held.refuseSubmits(refusal);
    if (event !== 'embodiment_transferred') return;
    const moved = textAt(params, 'detail', 'embodiment');
    session.embodiments = session.embodiments.filter((id) => moved !== undefined && id !== moved);
    agent.changed();
  }
}
