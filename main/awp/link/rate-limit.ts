import { ERRORS } from '#shared/awp/errors.ts';
import type { Refusal } from './failures.ts';

const MAX_RETRIES = 10;

/** How long one submission may wait for a world that says when to send it again (AWP-ENV-004). */
export class RetryBudget {
  #retries = 0;
  #leftMs: number;

  constructor(totalMs = Infinity) {
    this.#leftMs = totalMs;
  }

  /** The pause before the next try, or nothing if the refusal stands. Waiting only makes a stale basis staler. */
  take({ error: { code, data } }: Refusal): number | undefined {
    const waitMs = data?.retryable && code !== ERRORS.AWP_STALE_INTENT.code ? data.retry_after_ms : undefined;
    if (waitMs === undefined || waitMs > this.#leftMs || ++this.#retries > MAX_RETRIES) return undefined;
    this.#leftMs -= waitMs;
    return waitMs;
  }
}
