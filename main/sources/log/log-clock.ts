/** Records that share a clock value stand this far apart, in file order. */
const STEP_NS = 1000;
const DOUBTFUL_LEAP_NS = 60e9;
const LATEST_NS = 2 ** 52;

/** Gives a log's records their times: the session clock, made to rise with every record. Markers depend on this. */
export class LogClock {
  #lastNs = -STEP_NS;
  /** A record's time is its stamp plus this. A session's clock may begin anywhere, so its first stamp settles it. */
  #baseNs: number | undefined;
  #reachedNs = 0;
  #isInDoubt = false;

  restart(): void {
    this.#baseNs = undefined;
  }

  /** Notes a value of the session clock. A long leap counts only once the next agrees, so a wrong one costs little. */
  read(stampNs: number): void {
    this.#baseNs ??= this.#lastNs - stampNs;
    const timeNs = Math.min(LATEST_NS, this.#baseNs + stampNs);
    this.#isInDoubt = !this.#isInDoubt && timeNs - this.#lastNs > DOUBTFUL_LEAP_NS;
    if (!this.#isInDoubt) this.#reachedNs = Math.max(this.#reachedNs, timeNs);
  }

  next(): number {
    return (this.#lastNs = Math.max(this.#lastNs + STEP_NS, this.#reachedNs));
  }
}
