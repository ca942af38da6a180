import type { RequestId } from '#shared/awp/json-rpc.ts';
import type { RpcError } from '#shared/awp/schemas/world.ts';
import { valueAt } from '#shared/base/json.ts';
import { declined, ProblemError } from '#shared/base/problem.ts';
import { type Clock } from '../../system/timing.ts';
import { deferred, type Deferred } from '../../system/waiting.ts';
import { patternOf } from '../../system/secrets.ts';
import { timedOut } from './dial-problems.ts';
import { Refusal } from './failures.ts';

const TOKEN_PARAMS = ['session_token', 'snapshot_token', 'transfer_token'];

interface Pending {
  method: string;
  params: unknown;
  answer: Deferred<unknown>;
  cancelTimeout?: () => void;
}

/** Pairs one connection's requests with their responses. */
export class PendingRequests {
  readonly #pending = new Map<RequestId | null, Pending>();
  readonly #clock: Clock;
  readonly #bearer: string | undefined;
  #lastId = 0;

  constructor(clock: Clock, bearer: string | undefined) {
    this.#clock = clock;
    this.#bearer = bearer;
  }

  /** Waits under an id that the user chose. */
  addRaw(id: RequestId, method: string, params: unknown): Promise<unknown> {
    if (this.#pending.has(id)) throw declined('A request with that id is still unanswered');
    const answer = deferred<unknown>();
    this.#pending.set(id, { method, params, answer });
    return answer.promise;
  }

  add(method: string, params: unknown, timeoutMs?: number): { id: number; answer: Promise<unknown> } {
    while (this.#pending.has(++this.#lastId));
    const id = this.#lastId;
    const pending: Pending = { method, params, answer: deferred() };
    if (timeoutMs !== undefined) {
      const detail = `${method} went unanswered for ${timeoutMs / 1000} s.`;
      pending.cancelTimeout = this.#clock.after(timeoutMs, () =>
        this.#take(id)?.answer.reject(new ProblemError(timedOut(detail))),
      );
    }
    this.#pending.set(id, pending);
    return { id, answer: pending.answer.promise };
  }

  /** Whether a request was waiting under that id. */
  resolve(id: RequestId, result: unknown): boolean {
    const pending = this.#take(id);
    pending?.answer.resolve(result);
    return pending !== undefined;
  }

  refuse(id: RequestId | null, error: RpcError): boolean {
    const pending = this.#take(id);
    pending?.answer.reject(new Refusal(this.#withoutTokens(error, pending.params)));
    return pending !== undefined;
  }

  failAll(errorFor: (method: string) => Error): void {
    for (const [id, { method }] of this.#pending) this.#take(id)?.answer.reject(errorFor(method));
  }

  #take(id: RequestId | null): Pending | undefined {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    pending?.cancelTimeout?.();
    return pending;
  }

  /** A world may quote the token that it refuses, and its words go on to screens and logs. */
  #withoutTokens(error: RpcError, params: unknown): RpcError {
    const tokens = [this.#bearer, ...TOKEN_PARAMS.map((key) => valueAt(params, [key]))];
    const scrub = (text: string) =>
      tokens.reduce<string>(
        (rest, token) =>
          token && typeof token === 'string' ? rest.replace(patternOf(token), '[token]') : rest,
        text,
      );
    const { data } = error;
    return {
      ...error,
      message: scrub(error.message),
      data: data && { ...data, detail: data.detail && scrub(data.detail) },
    };
  }
}
