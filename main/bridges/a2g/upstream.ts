import { isObject } from '#shared/base/json.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { messageOf } from '#shared/base/problem.ts';
import { readWithin } from '../../system/http-body.ts';
import { legalIn } from './game-manifest.ts';
import { Chosen, Fallback, MOST_BODY_BYTES } from './messages.ts';
import type { AskedEntity, Decision, Request, Route } from './messages.ts';
import { clipped, misfitOf } from './refusal.ts';

const DEFAULT_RETRY_S = 5;
const LONGEST_RETRY_S = 600;
/** Of telemetry, reports and context, so that a service that hangs does not gather sockets. */
const MOST_UNANSWERED = 64;

class UpstreamFault extends Error {
  readonly code: Fallback['code'];
  readonly status?: number;

  constructor(code: Fallback['code'], what: string, status?: number) {
    super(clipped(`The upstream service ${what}`));
    this.code = code;
    this.status = status;
  }
}

export interface UpstreamAnswer {
  /** One for each entity that was asked about, and fit to be passed on. */
  decisions: Decision[];
  /** As it came, for the record. */
  reply?: unknown;
  error?: string;
}

async function readReply({ body }: Response): Promise<unknown> {
  const bytes = await readWithin(body, MOST_BODY_BYTES);
  if (!bytes) throw new UpstreamFault('unavailable', `sent more than ${MOST_BODY_BYTES / 1024} KiB.`);
  return tryDecodeJson(bytes);
}

/** Why a decision cannot be passed on, if so. */
function faultOf({ legal_actions }: AskedEntity, decision: unknown): string | undefined {
  if (!isObject(decision)) return 'gave no decision';
  const misfit = misfitOf(decision.source === 'FALLBACK' ? Fallback : Chosen, decision);
  if (misfit) return `broke the schema: ${misfit}`;
  if (decision.source === 'FALLBACK') return undefined;
  const { action, slots } = decision as Chosen;
  const picks = Object.entries(slots ?? {}).flatMap(([slot, pick]) =>
    'action' in pick ? { slot, ...pick } : [],
  );
  const chosen = action === undefined ? picks : [{ slot: undefined, action }];
  if (chosen.length === 0) return 'decided no slot';
  const illegal = chosen.find((it) => !legalIn(legal_actions, it.slot).includes(it.action));
  return illegal && `chose ${illegal.action}, which is not legal`;
}

/** A real decision service, for one game. Its errors never reach the game, where a 403 would be final. */
export class Upstream {
  readonly #url: string;
  readonly #timeoutMs: number;
  readonly #stopped: AbortSignal;
  /** The game's session as it stands, with its context updates. */
  readonly #session: () => Request<'session'> | undefined;
  #opened?: Promise<unknown>;
  #refusal?: { fault: UpstreamFault; untilMs: number };
  #unanswered = 0;

  constructor(
    url: string,
    timeoutMs: number,
    stopped: AbortSignal,
    session: () => Request<'session'> | undefined,
  ) {
    this.#url = url.replace(/\/+$/, '');
    this.#timeoutMs = timeoutMs;
    this.#stopped = stopped;
    this.#session = session;
  }

  /** A failure shows at the next ask, which tries again. */
  reopen(): void {
    this.#opened = this.#refusal = undefined;
    this.#withinBudget((signal) => this.#open(signal)).catch(() => undefined);
  }

  /** The next ask waits for this, since it may name what the update adds. */
  updateContext(request: Request<'context'>): void {
    const opened = this.#opened;
    if (opened)
      void this.#track(opened.then(() => this.#withinBudget((it) => this.#post('context', request, it))));
  }

  /** Nothing depends on the answer, and what is wrong with the service shows at the next ask. */
  tell<Of extends 'report' | 'telemetry'>(route: Of, request: Request<Of>): void {
    if (this.#unanswered >= MOST_UNANSWERED) return;
    this.#unanswered++;
    void this.#withinBudget((signal) => this.#post(route, request, signal))
      .catch(() => undefined)
      .finally(() => this.#unanswered--);
  }

  /** Resolves within the budget, whatever the service does. */
  async decide(request: Request<'decide'>): Promise<UpstreamAnswer> {
    let reply: unknown;
    try {
      reply = await this.#withinBudget((signal) => this.#ask(request, signal));
      if (!isObject(reply) || !Array.isArray(reply.decisions))
        throw new UpstreamFault('unavailable', 'sent no list of decisions.');
      if (reply.epoch !== request.epoch)
        throw new UpstreamFault('unavailable', 'answered for another epoch.');
      const offered: unknown[] = reply.decisions;
      const decisions = request.entities.map((entity): Decision => {
        const decision = offered.find((it) => isObject(it) && it.id === entity.id);
        const fault = faultOf(entity, decision);
        if (fault === undefined) return decision as Decision;
        const reason = clipped(`The upstream service ${fault}.`);
        return { id: entity.id, source: 'FALLBACK', code: 'invalid_choice', reason };
      });
      return { decisions, reply };
    } catch (error) {
      if (!(error instanceof UpstreamFault)) throw error;
      const { code, message: reason } = error;
      const decisions = request.entities.map(({ id }) => ({ id, source: 'FALLBACK' as const, code, reason }));
      return { decisions, reply, error: reason };
    }
  }

  async #ask(request: Request<'decide'>, signal: AbortSignal): Promise<unknown> {
    const attempt = async () => {
      await this.#open(signal);
      return this.#post('decide', request, signal);
    };
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof UpstreamFault) || (error.status !== 401 && error.status !== 409)) throw error;
      this.#opened = undefined;
      return attempt();
    }
  }

  #open(signal: AbortSignal): Promise<unknown> {
    return this.#opened ?? this.#track(this.#post('session', this.#session(), signal));
  }

  /** After a failure the session is opened anew, with the context as it then stands. */
  #track(opened: Promise<unknown>): Promise<unknown> {
    this.#opened = opened;
    opened.catch(() => {
      if (this.#opened === opened) this.#opened = undefined;
    });
    return opened;
  }

  #withinBudget(work: (signal: AbortSignal) => Promise<unknown>): Promise<unknown> {
    const budget = new AbortController();
    return new Promise((resolve, reject) => {
      const giveUp = () => {
        reject(new UpstreamFault('unavailable', `did not answer within ${this.#timeoutMs} ms.`));
        budget.abort();
      };
      const timer = setTimeout(giveUp, this.#timeoutMs);
      this.#stopped.addEventListener('abort', giveUp);
      void work(budget.signal)
        .then(resolve, reject)
        .finally(() => {
          clearTimeout(timer);
          this.#stopped.removeEventListener('abort', giveUp);
        });
    });
  }

  async #post(route: Route, body: unknown, signal: AbortSignal): Promise<unknown> {
    if (this.#refusal && performance.now() < this.#refusal.untilMs) throw this.#refusal.fault;
    try {
      const response = await fetch(`${this.#url}/v1/${route}`, {
        method: 'POST',
        headers: { 'Content-Type': 'application/json' },
        body: JSON.stringify(body),
        redirect: 'error',
        signal,
      });
      const reply = await readReply(response);
      if (response.status === 200) return reply;
      throw this.#refusedWith(response, route, reply);
    } catch (error) {
      if (error instanceof UpstreamFault) throw error;
      const cause = error instanceof Error ? (error.cause ?? error) : error;
      throw new UpstreamFault('unavailable', `could not be reached: ${messageOf(cause)}`);
    }
  }

  /** It is left alone after a 403 until the game opens another session, and after a 429 for as long as it asks. */
  #refusedWith({ status, headers }: Response, route: Route, reply: unknown): UpstreamFault {
    const said = isObject(reply) && typeof reply.error === 'string' ? `: ${reply.error}` : '.';
    const code = status === 429 ? 'busy' : 'unavailable';
    const fault = new UpstreamFault(code, `answered /v1/${route} with ${status}${said}`, status);
    const retryS = Math.min(Number(headers.get('Retry-After')) || DEFAULT_RETRY_S, LONGEST_RETRY_S);
    if (status === 403) this.#refusal = { fault, untilMs: Infinity };
    if (status === 429) this.#refusal = { fault, untilMs: performance.now() + retryS * 1000 };
    return fault;
  }
}
