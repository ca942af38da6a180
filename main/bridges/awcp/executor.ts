// One delegation's HTTP requests to an AWCP executor.
import { randomBytes } from 'node:crypto';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { Static, TSchema } from 'typebox';
import { type ReviewRequest } from '#shared/api/review.ts';
import { violations } from '#shared/awp/validation.ts';
import { isCleartext } from '#shared/base/cleartext.ts';
import { valueAt } from '#shared/base/json.ts';
import { LIMITS, MIB } from '#shared/base/limits.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { declined, messageOf, ProblemError } from '#shared/base/problem.ts';
import { readWithin } from '../../system/http-body.ts';
import { TaskEvent, TaskResult, WIRE_VERSION } from './messages.ts';

const FAREWELL_MS = 3000;

/** The executor answered with a status other than 200. */
export class HttpRefusal extends ProblemError {
  readonly status: number;

  constructor(status: number, reason: unknown) {
    const isRedirect = status >= 300 && status < 400;
    super({
      kind: 'refused',
      title: isRedirect ? 'The executor points to another address' : 'The executor refused the request',
      code: `HTTP ${status}`,
      detail: typeof reason === 'string' ? reason : undefined,
      advice: isRedirect
        ? 'An excerpt goes only where you send it. Give that address instead, if you trust it.'
        : status === 404
          ? 'Check that the address is that of an AWCP executor.'
          : undefined,
    });
    this.status = status;
  }
}

/** The address of `/awcp`. It is never quoted, since it may hold a secret. */
export function endpointOf({ executor, token }: Pick<ReviewRequest, 'executor' | 'token'>): URL {
  const url = URL.canParse(executor) ? new URL(executor) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol))
    throw declined('That is not an executor’s address', {
      advice: 'Give one such as http://127.0.0.1:10200.',
    });
  if (url.username || url.password || url.search)
    throw declined('An executor’s address has no password or query', {
      advice: 'Give a credential as the token.',
    });
  if (token && isCleartext(url.href))
    throw declined('The token would cross the network unencrypted', {
      advice: 'Use https://, or an SSH tunnel.',
    });
  return new URL(`${url.origin}${url.pathname.replace(/(\/awcp)?\/*$/, '')}/awcp`);
}

async function readJson({ body }: Response): Promise<unknown> {
  const bytes = await readWithin(body, LIMITS.resultBytes);
  if (!bytes) throw declined(`The executor’s answer is larger than ${LIMITS.resultBytes / MIB} MiB`);
  return tryDecodeJson(bytes);
}

export class Executor {
  readonly #endpoint: URL;
  readonly #id = `dlg_${randomBytes(16).toString('hex')}`;

  constructor(endpoint: URL) {
    this.#endpoint = endpoint;
  }

  send<Reply extends TSchema>(message: object, reply: Reply, signal: AbortSignal): Promise<Static<Reply>> {
    const body = JSON.stringify({ version: WIRE_VERSION, delegationId: this.#id, ...message });
    return this.#ask('', reply, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
      signal,
    });
  }

  /** Resolves once the stream is open. Events of kinds that it does not know are passed over. */
  async subscribe(signal: AbortSignal): Promise<AsyncIterable<TaskEvent>> {
    const { body } = await this.#fetch(`/tasks/${this.#id}/events`, {
      headers: { accept: 'text/event-stream' },
      signal,
    });
    const parser = new EventSourceParserStream({ maxBufferSize: LIMITS.resultBytes });
    const messages = body?.pipeThrough(new TextDecoderStream()).pipeThrough(parser) ?? [];
    return (async function* () {
      for await (const { data } of messages) {
        const event = tryDecodeJson(Buffer.from(data));
        if (violations(TaskEvent, event).length === 0) yield event as TaskEvent;
      }
    })();
  }

  result(signal: AbortSignal): Promise<TaskResult> {
    return this.#ask(`/tasks/${this.#id}/result`, TaskResult, { signal });
  }

  /** Lets the executor forget the excerpt and the result. */
  acknowledge(): Promise<boolean> {
    return this.#tell(`/tasks/${this.#id}/ack`);
  }

  cancel(): Promise<boolean> {
    return this.#tell(`/cancel/${this.#id}`);
  }

  /** Resolves with whether the executor confirmed it. */
  #tell(path: string): Promise<boolean> {
    return this.#fetch(path, { method: 'POST', signal: AbortSignal.timeout(FAREWELL_MS) })
      .then(readJson)
      .then(
        () => true,
        () => false,
      );
  }

  async #ask<Reply extends TSchema>(
    path: string,
    reply: Reply,
    request: RequestInit,
  ): Promise<Static<Reply>> {
    const value = await readJson(await this.#fetch(path, request));
    if (violations(reply, value).length === 0) return value as Static<Reply>;
    throw new ProblemError({
      kind: 'protocol-error',
      title: `${this.#endpoint.host} does not answer as an AWCP executor does`,
      advice: 'Check the address.',
    });
  }

  async #fetch(path: string, request: RequestInit): Promise<Response> {
    const response = await fetch(this.#endpoint.href + path, { ...request, redirect: 'manual' }).catch(
      (error: unknown) => {
        throw new ProblemError({
          kind: 'unreachable',
          title: `The executor at ${this.#endpoint.host} cannot be reached`,
          detail: messageOf((error as Error).cause ?? error),
        });
      },
    );
    if (response.status === 200) return response;
    throw new HttpRefusal(
      response.status,
      valueAt(await readJson(response).catch(() => undefined), ['error']),
    );
  }
}
