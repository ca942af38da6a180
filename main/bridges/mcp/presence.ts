import { NS_PER_MS } from '#shared/awp/units.ts';
import { type Clock } from '../../system/timing.ts';

const RENEWAL_MS = 100;

interface PresenceOptions {
  clock: Clock;
  idleMs: number;
  renew: () => void;
  /** Called once for each spell of idleness. */
  onIdle: () => void;
}

/** Holds a session's lease: during a tool call, and for the idle time after the last. No timer runs otherwise. */
export class Presence {
  readonly #options: PresenceOptions;
  #calls = 0;
  #heardNs = 0;
  #cancelTimer: (() => void) | undefined;
  #isEnded = false;

  constructor(options: PresenceOptions) {
    this.#options = options;
  }

  /** A call has begun. Call the result when it is over. */
  enter(): () => void {
    this.#calls++;
    if (!this.#cancelTimer && !this.#isEnded) this.#beat();
    return () => {
      this.#calls--;
      this.#heardNs = this.#options.clock.nowNs();
    };
  }

  end(): void {
    this.#isEnded = true;
    this.#cancelTimer?.();
  }

  #beat(): void {
    const { clock, idleMs, renew, onIdle } = this.#options;
    const isPresent = this.#calls > 0 || clock.nowNs() - this.#heardNs < idleMs * NS_PER_MS;
    this.#cancelTimer = isPresent ? clock.after(RENEWAL_MS, () => this.#beat()) : undefined;
    if (isPresent) renew();
    else onIdle();
  }
}
