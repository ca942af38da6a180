/** A repeating timer that runs only while it has work, so that a studio at rest is never woken. */
export class PausableInterval {
  readonly #periodMs: number;
  readonly #work: () => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(periodMs: number, work: () => void) {
    [this.#periodMs, this.#work] = [periodMs, work];
  }

  runIf(hasWork: boolean): void {
    if (hasWork) {
      this.#timer ??= setInterval(this.#work, this.#periodMs).unref();
    } else {
      clearInterval(this.#timer);
      this.#timer = undefined;
    }
  }
}
