import { systemClock } from '../../system/timing.ts';

/** Leaves time for what an intervention held up to be delivered and answered. */
const SETTLE_MS = 2000;

/** Says once, after any intervention, that none has been in force for a while. */
export class AllClear {
  readonly #announce: () => void;
  #isOwed = false;
  #cancelTimer: (() => void) | undefined;

  constructor(announce: () => void) {
    this.#announce = announce;
  }

  intervened(): void {
    this.cancel();
    this.#isOwed = true;
  }

  update(isInForce: boolean): void {
    if (isInForce) this.#stopTimer();
    else if (this.#isOwed)
      this.#cancelTimer ??= systemClock.after(SETTLE_MS, () => {
        this.cancel();
        this.#announce();
      });
  }

  cancel(): void {
    this.#isOwed = false;
    this.#stopTimer();
  }

  #stopTimer(): void {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
  }
}
