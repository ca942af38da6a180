import { rpcError, type ErrorName } from '#shared/awp/errors.ts';
import type { Frame } from '#shared/awp/frames.ts';
import { exceedsIntegerRange } from '#shared/awp/integer-range.ts';
import { classifyMessage, type RequestId, type RpcMessage } from '#shared/awp/json-rpc.ts';
import {
  isNotificationMethod,
  NOTIFICATIONS,
  REQUESTS,
  type Notice,
  type NotificationMethod,
  type Params,
  type RequestMethod,
  type Result,
} from '#shared/awp/methods.ts';
import { conforms, violations } from '#shared/awp/validation.ts';
import { isObject, parseJson } from '#shared/base/json.ts';
import { LimitError, LIMITS } from '#shared/base/limits.ts';
import { declined, ProblemError, type Problem, type Violation } from '#shared/base/problem.ts';
import { readInlineFrame, splitInlineFrame } from '../inline-frames.ts';
import { type Clock } from '../../system/timing.ts';
import { notAwp } from './dial-problems.ts';
import { Disconnected, INTEGER_RANGE, pastLimit, tooManyBytes } from './failures.ts';
import type { Journal } from './journal.ts';
import { PendingRequests } from './pending-requests.ts';
import { clampIntegers, INTEGER_TOLERATED } from './probe.ts';
import type { Socket } from './socket.ts';
import { CLOSE } from '../../system/close-codes.ts';

/** Whoever holds the session on a connection. */
export interface ControlListener {
  /** `params` may fail their schema: that has been noted, and the listener uses what it can. */
  notification(method: NotificationMethod, params: Record<string, unknown>): void;
  /** The listener records the frame, since only it can tell a duplicate. */
  frame(frame: Frame, connection: number): void;
}

/** The part of a connection that protocol state needs. */
export type SendRequest = ControlConnection['request'];

const schemaFault = (what: string, found: Violation[]): Problem => ({
  kind: 'protocol-error',
  title: `The world’s ${what} fails its schema`,
  violations: found,
  advice: 'This is a fault in the world. Look at the message in the Wire view.',
});

interface Reading {
  message: RpcMessage;
  value?: unknown;
  /** The limit that kept it from being read. */
  excess?: Problem;
}

function readControl(text: string, isBinary: boolean): Reading {
  const invalid = (reason: string) => ({ message: { type: 'invalid', reason } as const });
  if (isBinary) return invalid('binary, where AWP requires text (AWP-TRN-001)');
  try {
    const value = parseJson(text);
    return { message: classifyMessage(value), value };
  } catch (error) {
    if (error instanceof LimitError)
      return { ...invalid('past a limit'), excess: pastLimit('message', `Its ${error.message}.`) };
    // The parser's own message quotes the text, which may hold a token.
    return invalid('not JSON');
  }
}

/** JSON-RPC over one socket: records every message, checks it, answers the world and pairs responses. */
export class ControlConnection {
  listener: ControlListener | undefined;
  lastHeardNs: number;
  /** Why this side ended the connection for good; a session on it must not be resumed. */
  fault: Problem | undefined;
  readonly socket: Socket;
  readonly #journal: Journal;
  readonly #clock: Clock;
  readonly #pending: PendingRequests;
  readonly #isProbing: () => boolean;
  #hasAnswered = false;
  #hasToleratedInteger = false;

  constructor(socket: Socket, journal: Journal, clock: Clock, bearer?: string, isProbing = () => false) {
    this.#isProbing = isProbing;
    this.socket = socket;
    this.#journal = journal;
    this.#clock = clock;
    this.#pending = new PendingRequests(clock, bearer);
    this.lastHeardNs = clock.nowNs();
    socket.listen((data, isBinary) =>
      data.length > LIMITS.nonFrameBytes
        ? this.#receiveLarge(data, isBinary)
        : this.#receive(data.toString(), isBinary),
    );
    socket.signal.addEventListener('abort', () => {
      const problem = this.fault ?? (this.#hasAnswered ? undefined : socket.excess);
      this.#pending.failAll((method) => (problem ? new ProblemError(problem) : new Disconnected(method)));
    });
  }

  async request<Method extends RequestMethod>(
    method: Method,
    params: Params<Method>,
    timeoutMs?: number,
  ): Promise<Result<Method>> {
    const result = await this.requestUnchecked(method, params, timeoutMs);
    const found = violations(REQUESTS[method].result, result);
    if (found.length === 0) return result as Result<Method>;
    const problem = schemaFault(`answer to ${method}`, found);
    this.#journal.notice(problem, this.socket.id);
    throw new ProblemError(problem);
  }

  /** As `request`, for a caller that judges the result itself. */
  async requestUnchecked<Method extends RequestMethod>(
    method: Method,
    params: Params<Method>,
    timeoutMs?: number,
  ): Promise<unknown> {
    const found = violations(REQUESTS[method].params, params);
    if (found.length > 0) throw declined(`That is not a valid ${method}`, { violations: found });
    if (exceedsIntegerRange(JSON.stringify(params), params)) {
      const detail = 'The world would have to end the session (AWP-CTL-009).';
      throw declined('A whole number is above 2^53 − 1', { detail });
    }
    if (this.socket.signal.aborted) throw new Disconnected(method);
    const { id, answer } = this.#pending.add(method, params, timeoutMs);
    this.#send({ id, method, params });
    return answer;
  }

  notify<Method extends NotificationMethod>(method: Method, params: Notice<Method>): void {
    this.#send({ method, params });
  }

  /** Sends any text. `answer` is there if the text is a request. */
  sendRaw(text: string): { message: RpcMessage; answer?: Promise<unknown> } {
    const { message } = readControl(text, false);
    const answer =
      message.type === 'request'
        ? this.#pending.addRaw(message.id, message.method, message.params)
        : undefined;
    this.#journal.intervention('send_raw', 'The next message was written by hand.', this.socket.id);
    this.#sendText(text);
    return { message, answer };
  }

  /** Whether to carry on past an out-of-range integer. A world may send one in every frame, so it is noted once. */
  toleratesInteger(): boolean {
    if (!this.#isProbing()) return false;
    if (!this.#hasToleratedInteger) this.#journal.notice(INTEGER_TOLERATED, this.socket.id);
    return (this.#hasToleratedInteger = true);
  }

  close(): Promise<void> {
    return this.socket.close(CLOSE.normal);
  }

  /** Ends the session without waiting for the result, then the connection (AWP-CTL-009). */
  endForIntegerRange(): void {
    if (this.fault) return;
    this.fault = INTEGER_RANGE;
    if (this.listener) this.#send({ id: 'last', method: 'session.close', params: {} });
    void this.socket.close(CLOSE.protocolError, 'AWP_INTEGER_RANGE');
  }

  #send(message: object): void {
    this.#sendText(JSON.stringify({ jsonrpc: '2.0', ...message }));
  }

  #sendText(text: string): void {
    const entry = { kind: 'message', connection: this.socket.id, author: 'agent', text } as const;
    const isOpen = this.socket.isOpen();
    this.#journal.record(isOpen ? entry : { ...entry, undelivered: true });
    if (isOpen) this.socket.send(text);
  }

  /** Only a frame may be this large, and its payload is never parsed as JSON. */
  #receiveLarge(data: Buffer, isBinary: boolean): void {
    this.lastHeardNs = this.#clock.nowNs();
    const parts = isBinary ? undefined : splitInlineFrame(data);
    if (parts) {
      this.#receive(parts.envelope, false, parts.payload);
      return;
    }
    const detail = `A message of ${data.length} bytes from the world was past the studio’s limits.`;
    this.#journal.event({ event: 'unrecorded', detail }, this.socket.id);
    this.#noteExcess(pastLimit('message', tooManyBytes(data.length, LIMITS.nonFrameBytes)));
  }

  #receive(text: string, isBinary: boolean, payload?: Uint8Array): void {
    const receivedNs = (this.lastHeardNs = this.#clock.nowNs());
    const { message, value, excess } = readControl(text, isBinary);
    const isOutOfRange = exceedsIntegerRange(text, value);
    const inline = isOutOfRange ? undefined : readInlineFrame(message);
    const origin = { connection: this.socket.id, author: 'world' } as const;

    if (inline && 'frame' in inline) {
      if (payload) inline.frame.payload = payload;
      if (this.listener) this.listener.frame(inline.frame, this.socket.id);
      else this.#journal.record({ kind: 'frame', binding: 'inline', frame: inline.frame, ...origin });
      return;
    }
    this.#journal.record({ kind: 'message', text, ...origin });
    if (excess) {
      this.#noteExcess(excess);
    } else if (inline) {
      this.#journal.malformedFrame(inline.malformed, this.socket.id);
    } else if (isOutOfRange && this.toleratesInteger()) {
      this.#dispatch(classifyMessage(clampIntegers(text)), receivedNs);
    } else if (isOutOfRange) {
      if (message.type === 'request') this.#refuse(message.id, 'AWP_INTEGER_RANGE');
      this.endForIntegerRange();
    } else {
      this.#dispatch(message, receivedNs);
    }
  }

  #dispatch(message: RpcMessage, receivedNs: number): void {
    if (message.type === 'request') this.#answer(message, receivedNs);
    else if (message.type === 'notification') this.#pass(message);
    else if (message.type === 'result') this.#noteResponse(this.#pending.resolve(message.id, message.result));
    else if (message.type === 'error') this.#noteResponse(this.#pending.refuse(message.id, message.error));
    else this.#noteInvalid(message.reason);
  }

  #answer({ id, method, params }: Extract<RpcMessage, { type: 'request' }>, receivedNs: number): void {
    if (method !== 'ping') {
      this.#refuse(id, 'Method not found'); // AWP-CTL-002
    } else if (conforms('ping', params)) {
      const stamps = { receive_ns: receivedNs, transmit_ns: this.#clock.nowNs() };
      this.#send({ id, result: { origin_ns: params.origin_ns, ...stamps } });
    } else {
      this.#journal.notice(schemaFault('ping', violations('ping', params)), this.socket.id);
      this.#refuse(id, 'Invalid params');
    }
  }

  #refuse(id: RequestId, name: ErrorName): void {
    this.#send({ id, error: rpcError(name) });
  }

  #pass({ method, params }: Extract<RpcMessage, { type: 'notification' }>): void {
    if (!isNotificationMethod(method)) return;
    const found = violations(NOTIFICATIONS[method], params);
    if (found.length > 0) this.#journal.notice(schemaFault(method, found), this.socket.id);
    if (isObject(params)) this.listener?.notification(method, params);
  }

  #noteResponse(wasAwaited: boolean): void {
    this.#hasAnswered ||= wasAwaited;
    if (wasAwaited || this.fault) return;
    const title = 'The world sent a response that no request was waiting for';
    this.#journal.notice({ kind: 'protocol-error', title }, this.socket.id);
  }

  #noteExcess(problem: Problem): void {
    this.#journal.notice(problem, this.socket.id);
    if (!this.#hasAnswered) this.#pending.failAll(() => new ProblemError(problem));
  }

  #noteInvalid(reason: string): void {
    const title = 'The world sent an unreadable message';
    this.#journal.notice({ kind: 'protocol-error', title, detail: `It is ${reason}.` }, this.socket.id);
    if (this.#hasAnswered) return;
    const problem = notAwp(`It opened a WebSocket, but its first answer is ${reason}.`);
    this.#pending.failAll(() => new ProblemError(problem));
  }
}
