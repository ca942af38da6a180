import type { RequestId } from '#shared/awp/json-rpc.ts';
import type { Notice, NotificationMethod, Params } from '#shared/awp/methods.ts';
import type { RpcError } from '#shared/awp/schemas/world.ts';
import type { Sender } from './audit-log.ts';
import type { HostSession } from './session.ts';

/** The part of a WebSocket that the host needs. */
export interface Socket {
  readonly bufferedAmount: number;
  /** `flushed` is called once the data has left this process, or cannot. */
  send(data: string | Uint8Array, flushed?: () => void): void;
  close(code: number, reason: string): void;
}

export interface Peer {
  isApprover: boolean;
  /** Where this peer can reach the `ws` stream binding. */
  streamUrl: string;
}

const EARLY_MESSAGES_KEPT = 16;

/** One control connection, with or without a session. */
export class Connection {
  readonly socket: Socket;
  readonly peer: Peer;
  /** Set by `initialize`. */
  agent?: Params<'initialize'>;
  session?: HostSession;
  /** In real time. */
  heardNs: number;
  pingedNs = 0;

  #early: [Sender, unknown][] = [];
  #requests = 0;

  constructor(socket: Socket, peer: Peer, nowNs: number) {
    this.socket = socket;
    this.peer = peer;
    this.heardNs = nowNs;
  }

  /** The messages that led to a session belong in its audit log. */
  bind(session: HostSession): void {
    this.session = session;
    for (const [sender, message] of this.#early.splice(0)) session.audit(sender, message);
  }

  audit(sender: Sender, message: unknown): void {
    if (this.session) this.session.audit(sender, message);
    else this.#early = [...this.#early, [sender, message] as [Sender, unknown]].slice(-EARLY_MESSAGES_KEPT);
  }

  answer(id: RequestId | null, outcome: { result: object } | { error: RpcError }): void {
    this.#send({ id, ...outcome });
  }

  notify<Method extends NotificationMethod>(method: Method, params: Notice<Method>): void {
    this.#send({ method, params });
  }

  ping(origin_ns: number): void {
    this.#send({ id: `w${++this.#requests}`, method: 'ping', params: { origin_ns } });
  }

  #send(fields: object): void {
    const message = { jsonrpc: '2.0', ...fields };
    this.audit('world', message);
    this.socket.send(JSON.stringify(message));
  }
}
