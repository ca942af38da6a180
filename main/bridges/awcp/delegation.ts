// The delegator's side of AWCP, with the archive transport: INVITE, the event stream, START, the result, and an ack.
import { setTimeout } from 'node:timers/promises';
import {
  MAX_QUESTION_CHARACTERS,
  STOCK_ARCHIVE_BYTES,
  type ReviewAnswer,
  type ReviewProgress,
  type ReviewRequest,
} from '#shared/api/review.ts';
import { formatBytes, formatDuration, truncate } from '#shared/base/format.ts';
import { inFigures } from '#shared/base/limits.ts';
import { declined, ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import { Redactor } from '../../sources/redactor.ts';
import { readAnnotations } from './annotations.ts';
import { EXCERPT_FOLDER, REVIEW_FOLDER } from './excerpt-guide.ts';
import type { Excerpt } from './excerpt.ts';
import { endpointOf, Executor, HttpRefusal } from './executor.ts';
import { executorFailure, InviteReply, StartReply } from './messages.ts';
import { followStream, POLLING, pollResult, type Finished } from './task-watch.ts';

const REPLY_MS = 30_000;
const STREAM_OPENING_MS = 5000;
const MAX_QUOTED_CHARACTERS = 4000;
const LONGEST_LEASE_S = 86_400;
/** How long the executor is asked to hold a result that has not been fetched. */
const RETENTION_MS = 3_600_000;

/** Throws unless it can be sent. Returns the executor's host and port. */
export function checkRequest(request: ReviewRequest): string {
  const { question, leaseS } = request;
  if (question.trim() === '' || question.length > MAX_QUESTION_CHARACTERS)
    throw declined(`A question has 1 to ${inFigures(MAX_QUESTION_CHARACTERS)} characters`);
  if (!(leaseS >= 1 && leaseS <= LONGEST_LEASE_S)) throw declined('A lease lasts from a second to a day');
  return endpointOf(request).host;
}

const invitation = ({ question, token, leaseS }: ReviewRequest, { listing }: Excerpt) => ({
  type: 'INVITE',
  task: {
    description: 'Review an excerpt of an AWP recording',
    prompt: `${question}\n\n${listing.instructions}`,
  },
  lease: { ttlSeconds: Math.ceil(leaseS), accessMode: 'rw' },
  retentionMs: RETENTION_MS,
  environment: {
    resources: [
      { name: EXCERPT_FOLDER, type: 'fs', mode: 'ro' },
      { name: REVIEW_FOLDER, type: 'fs', mode: 'rw' },
    ],
  },
  requirements: { transport: 'archive' },
  auth: token ? { type: 'bearer', credential: token } : undefined,
});

const tooLarge = ({ listing }: Excerpt): Problem => ({
  kind: 'refused',
  title: 'The excerpt is too large for the executor',
  code: 'HTTP 413',
  detail: `It is ${formatBytes(listing.archiveBytes)} as a ZIP. AWCP’s reference executor takes about ${formatBytes(STOCK_ARCHIVE_BYTES)}.`,
  advice:
    'Choose a shorter range, leave out pictures or observations, or have the executor’s limit on requests raised.',
});

/** One excerpt on its way to an executor and back. */
export class Delegation {
  readonly #excerpt: Excerpt;
  readonly #request: ReviewRequest;
  readonly #reviewer: string;
  readonly #executor: Executor;
  readonly #onProgress: (progress: ReviewProgress) => void;
  /** An executor may quote the token in anything that it says. */
  readonly #redactor = new Redactor();
  readonly #ending = new AbortController();
  /** Node may collect a timeout that only `AbortSignal.any` refers to. */
  #replyLimit: AbortSignal | undefined;
  #lease: { signal: AbortSignal; lengthS: number } | undefined;

  constructor(excerpt: Excerpt, request: ReviewRequest, onProgress: (progress: ReviewProgress) => void) {
    this.#reviewer = checkRequest(request);
    this.#excerpt = excerpt;
    this.#request = request;
    this.#executor = new Executor(endpointOf(request));
    this.#redactor.protect(request.token);
    this.#onProgress = (progress) => {
      if (!this.#ending.signal.aborted) onProgress({ ...progress, message: this.#quote(progress.message) });
    };
  }

  /** However it ends, the executor is told, so that it can drop the excerpt. */
  async run(cancellation: AbortSignal): Promise<ReviewAnswer> {
    const signal = AbortSignal.any([cancellation, this.#ending.signal]);
    try {
      const { summary = '', snapshotBase64 } = await this.#work(signal).catch(async (error: unknown) => {
        throw new ProblemError(await this.#giveUp(error, cancellation.aborted));
      });
      this.#ending.abort();
      await this.#executor.acknowledge();
      const archive = snapshotBase64 ? Buffer.from(snapshotBase64, 'base64') : undefined;
      const annotations = await readAnnotations(archive, this.#excerpt.listing.range, this.#reviewer);
      return { summary: this.#quote(summary), ...this.#redactor.scrub(annotations) };
    } catch (error) {
      const problem = this.#redactor.scrub(toProblem(error));
      for (const key of ['code', 'detail', 'advice'] as const) {
        const text = problem[key];
        if (text) problem[key] = this.#quote(text);
      }
      throw new ProblemError(problem);
    }
  }

  /** It is cut after it is scrubbed, or the front of a token could be left. */
  #quote(text: string): string {
    return truncate(this.#redactor.scrub(text), MAX_QUOTED_CHARACTERS);
  }

  async #work(cancellation: AbortSignal): Promise<Finished> {
    const executor = this.#executor;
    this.#onProgress({ message: 'Inviting the executor.' });
    this.#replyLimit = AbortSignal.timeout(REPLY_MS);
    const lengthS = await this.#invite(AbortSignal.any([cancellation, this.#replyLimit]));
    // Executors do not enforce a lease, so its end is kept here.
    this.#lease = { signal: AbortSignal.timeout(Math.ceil(1000 * lengthS)), lengthS };
    const lease = { expiresAt: new Date(Date.now() + 1000 * lengthS).toISOString(), accessMode: 'rw' };
    const signal = AbortSignal.any([cancellation, this.#lease.signal]);
    // A stream that is opened after START misses the result's files. One may also hold its headers back until then.
    const events = executor.subscribe(signal).catch(() => undefined);
    await Promise.race([events, setTimeout(STREAM_OPENING_MS, undefined, { ref: false })]);

    const { archive, listing } = this.#excerpt;
    this.#onProgress({ message: `Sending ${formatBytes(archive.length)}.` });
    const transportHandle = {
      transport: 'archive',
      workspaceBase64: Buffer.from(archive).toString('base64'),
      checksum: listing.checksum,
    };
    const started = executor
      .send({ type: 'START', lease, transportHandle }, StartReply, signal)
      .then((reply) => {
        if (reply.type === 'ERROR') throw executorFailure(reply);
      });
    const poll = (periodMs: number) =>
      started.then(() => pollResult(executor, periodMs, signal, this.#onProgress));
    const streamed = events.then((opened) =>
      followStream(opened, (progress) => signal.aborted || this.#onProgress(progress)),
    );
    return Promise.race([
      streamed.then((finished) => finished ?? poll(POLLING.aloneMs)),
      poll(POLLING.besideStreamMs),
    ]);
  }

  /** Resolves with the length of the lease, which the executor may have shortened. */
  async #invite(signal: AbortSignal): Promise<number> {
    const reply = await this.#executor.send(invitation(this.#request, this.#excerpt), InviteReply, signal);
    if (reply.type === 'ERROR') throw executorFailure(reply);
    const { acceptedAccessMode, maxTtlSeconds = Infinity } = reply.executorConstraints ?? {};
    if (acceptedAccessMode === 'ro') {
      await this.#executor.cancel();
      throw declined('The executor will only read', {
        detail: 'It could write no annotations, so the excerpt was not sent.',
      });
    }
    return Math.min(this.#request.leaseS, maxTtlSeconds);
  }

  async #giveUp(error: unknown, isCancelled: boolean): Promise<Problem> {
    const lease = this.#lease;
    const hasExpired = lease?.signal.aborted;
    this.#ending.abort();
    if (!lease)
      return isCancelled
        ? declined('The review was cancelled', { detail: 'The excerpt was not sent.' }).problem
        : toProblem(error);

    const detail = (await this.#executor.cancel())
      ? 'The executor has confirmed the cancel, though AWCP cannot make it stop or delete the excerpt.'
      : 'The executor did not confirm the cancel, and may still be working on the excerpt.';
    if (isCancelled) return { kind: 'refused', title: 'The review was cancelled', detail };
    if (hasExpired)
      return {
        kind: 'refused',
        title: `The lease of ${formatDuration(lease.lengthS * 1e9)} ran out before the executor answered`,
        code: 'EXPIRED',
        detail,
        advice:
          lease.lengthS < this.#request.leaseS
            ? 'It grants no longer one. Send less, or ask for less.'
            : 'Send it again with a longer lease.',
      };
    await this.#executor.acknowledge();
    return error instanceof HttpRefusal && error.status === 413 ? tooLarge(this.#excerpt) : toProblem(error);
  }
}
