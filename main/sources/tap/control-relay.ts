import { randomUUID } from 'node:crypto';
import { rpcError } from '#shared/awp/errors.ts';
import type { RequestId, RpcMessage } from '#shared/awp/json-rpc.ts';
import { textAt, valueAt } from '#shared/base/json.ts';
import { ProblemError } from '#shared/base/problem.ts';
import { NOTE_METHOD } from '#shared/data/span.ts';
import { timedOut } from '../../awp/link/dial-problems.ts';
import { Disconnected, Refusal } from '../../awp/link/failures.ts';
import { ANSWER_TIMEOUT_MS } from '../../awp/link/handshake.ts';
import { systemClock } from '../../system/timing.ts';
import type { ConnectionLog } from './connection-log.ts';
import { Relay, type Legs } from './relay.ts';
import type { Roster } from './roster.ts';
import { SessionFollower } from './session-follower.ts';
import type { StreamRoutes } from './stream-routes.ts';
import { controlEntry, delivery, readWireMessage, type WireMessage } from './wire-message.ts';

type Reply = Extract<RpcMessage, { type: 'result' | 'error' }>;

interface ControlOptions {
  roster: Roster;
  routes: StreamRoutes;
  /** The tap's host and port as the agent knows them, which a tunnel may have changed. */
  tapHost: string;
}

const methodOf = (rpc: RpcMessage) => ('method' in rpc ? rpc.method : undefined);

/** Relays a control connection, and speaks on it when an intervention has to. */
export class ControlRelay extends Relay {
  readonly #options: ControlOptions;
  readonly #follower: SessionFollower;
  /** Each takes its reply, or nothing if the connection is lost first. */
  readonly #injected = new Map<RequestId | null, (reply?: Reply) => void>();

  constructor(legs: Legs, log: ConnectionLog, options: ControlOptions) {
    super(legs, log);
    this.#options = options;
    this.#follower = new SessionFollower(this, options.roster);
  }

  /** Sends a request in the agent's name and keeps the reply from it. `onResult` runs before any later message. */
  inject(method: string, params: object, onResult?: (result: unknown) => void): Promise<unknown> {
    const answer = new Promise((resolve, reject) => {
      const id = `studio-${randomUUID()}`;
      const cancelTimeout = systemClock.after(ANSWER_TIMEOUT_MS, () =>
        reject(new ProblemError(timedOut(`${method} went unanswered for ${ANSWER_TIMEOUT_MS / 1000} s.`))),
      );
      this.#injected.set(id, (reply) => {
        cancelTimeout();
        if (reply?.type === 'result') {
          onResult?.(reply.result);
          resolve(reply.result);
        } else {
          reject(reply ? new Refusal(reply.error) : new Disconnected(method));
        }
      });
      this.#speakFor('agent', { id, method, params });
    });
    return this.toAgent.readUntil(answer);
  }

  /** The result uses up a `status_seq` (AWP-CTL-008), so the agent gets it as the status that a replay would send. */
  async cancel(action_id: string): Promise<void> {
    await this.inject('action.cancel', { action_id }, (result) => {
      const session = this.log.agent?.session;
      const state = textAt(result, 'state');
      if (!session || !state?.startsWith('cancel') || !session.reported(result)) return;
      session.noteTime(result);
      const status_seq = valueAt(result, ['status_seq']);
      const params = {
        action_id,
        state,
        status_seq,
        ts_mono_ns: session.stampNs,
        reason: 'cancelled_by_agent',
      };
      this.#speakFor('world', { method: 'action.status', params });
    });
  }

  protected fromAgent(data: Buffer, opcode: WireMessage['opcode']): void {
    const message = readWireMessage(data, opcode);
    const method = methodOf(message.rpc);
    if (method === 'action.submit') this.log.agent?.noteSubmit(valueAt(message.rpc, ['params']));
    if (message.rpc.type === 'notification' && method === NOTE_METHOD) {
      this.log.agent?.takeNote(message.rpc.params);
    } else if (method === 'action.cancel' || method === 'session.close') {
      // It takes along what is delayed, since a cancel that overtook its submission would stop nothing.
      this.toWorld.flush();
      this.#forward(message, this.toWorld.isOpen);
    } else {
      this.toWorld.enqueue(data.length, () => this.#judge(message));
    }
  }

  protected fromWorld(data: Buffer, opcode: WireMessage['opcode']): void {
    const message = readWireMessage(data, opcode);
    const { rpc } = message;
    if (rpc.type === 'result' || rpc.type === 'error') {
      const settle = this.#injected.get(rpc.id);
      if (settle) {
        this.#injected.delete(rpc.id);
        this.#record(message, 'world', true);
        settle(rpc);
        return;
      }
    }
    const { routes, tapHost } = this.#options;
    const ready = this.#follower.isSessionReady(rpc)
      ? routes.rewrite(message.text, rpc.result, tapHost)
      : undefined;
    const onward = ready && ready.text !== message.text ? Buffer.from(ready.text) : data;
    const isDropped =
      rpc.type === 'notification' && rpc.method === 'obs.frame' && this.log.agent?.dropsFrame(rpc.params);
    this.#record(message, 'world', !isDropped && this.toAgent.carry(onward, opcode));
    if (ready && this.log.agent) this.log.agent.withheldStreams = [...new Set(ready.withheld)];
    for (const detail of ready?.withheld ?? []) {
      const title = 'A stream endpoint was kept from the agent';
      const advice = 'Its frames come on another endpoint, or on the control connection.';
      this.log.notice({ kind: 'bad-address', title, detail, advice }, this.log.id);
    }
    this.#follower.worldSaid(rpc);
  }

  protected lost(): void {
    // They stay listed, so that a late reply is still kept from the agent.
    for (const settle of this.#injected.values()) settle();
    this.log.agent?.controlLost(this);
  }

  #judge(message: WireMessage): void {
    const { rpc } = message;
    const { agent } = this.log;
    const method = methodOf(rpc);
    if (!agent || !this.toWorld.delivers) {
      this.#forward(message, this.toWorld.delivers);
    } else if (rpc.type === 'request' && (method === 'action.submit' || method === 'world.tick')) {
      agent.judge({
        method,
        params: rpc.params,
        connection: this.log.id,
        forward: () => this.#forward(message, this.toWorld.delivers),
        refuse: ({ error, why }) => {
          this.#record(message, 'agent', false);
          this.#speakFor('world', { id: rpc.id, error: rpcError(error, { detail: why }) });
        },
      });
    } else {
      // A lenient world might act on a submission that has no id, or on one that the tap cannot read.
      const mayMove = rpc.type === 'invalid' || method === 'action.submit' || method === 'cmd.frame';
      this.#forward(message, !(agent.isStopped && mayMove));
    }
  }

  #forward(message: WireMessage, isDelivered: boolean): void {
    if (isDelivered) this.toWorld.send(message.data, message.opcode);
    this.#record(message, 'agent', isDelivered);
    if (isDelivered) this.#follower.agentSaid(message.rpc);
  }

  #speakFor(speaksFor: 'agent' | 'world', body: object): void {
    const text = JSON.stringify({ jsonrpc: '2.0', ...body });
    const data = Buffer.from(text);
    if (speaksFor === 'agent') this.toWorld.send(data, 'text');
    const isDelivered = speaksFor === 'agent' ? this.toWorld.isOpen : this.toAgent.carry(data, 'text');
    const connection = this.log.id;
    this.log.record({
      kind: 'message',
      connection,
      author: 'studio',
      speaksFor,
      text,
      ...delivery(isDelivered),
    });
  }

  #record(message: WireMessage, author: 'agent' | 'world', isDelivered: boolean): void {
    this.log.record(controlEntry(message, this.log.id, author, isDelivered));
  }
}
