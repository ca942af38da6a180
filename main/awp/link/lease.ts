import { NS_PER_MS } from '#shared/awp/units.ts';
import { type Clock } from '../../system/timing.ts';

const LONGEST_TERM_MS = 1000;

/**
 * Proof that whoever commands a session is still there. The link's own pings would otherwise keep the
 * world's watchdog quiet after that client had frozen (AWP-SAF-005).
 */
export class Lease {
  readonly #clock: Clock;
  readonly #termMs: number;
  readonly #onLapse: () => void;
  #renewedNs = 0;
  #cancelTimer: (() => void) | undefined;
  #isEnded = false;

  /** It runs from the first renewal. `onLapse` is called once for each time that it runs out. */
  constructor(clock: Clock, watchdogMs: number | undefined, onLapse: () => void) {
    this.#clock = clock;
    this.#termMs = Math.min(watchdogMs ?? Infinity, LONGEST_TERM_MS);
    this.#onLapse = onLapse;
  }

  renew(): void {
    // After a sleep, a renewal can come before the timer that would have found the lease lapsed.
    if (this.#cancelTimer && !this.#isEnded && this.#leftMs <= 0) {
      this.#cancelTimer();
      this.#check();
    }
    this.#renewedNs = this.#clock.nowNs();
    if (!this.#cancelTimer && !this.#isEnded) this.#check();
  }

  end(): void {
    this.#isEnded = true;
    this.#cancelTimer?.();
  }

  get #leftMs(): number {
    return this.#termMs - (this.#clock.nowNs() - this.#renewedNs) / NS_PER_MS;
  }

  #check(): void {
    const leftMs = this.#leftMs;
    this.#cancelTimer = leftMs > 0 ? this.#clock.after(leftMs, () => this.#check()) : undefined;
    if (leftMs <= 0) this.#onLapse();
  }
}
