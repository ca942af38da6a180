/** Records that share a clock value stand this far apart, in file order. */
const STEP_NS = 1000;
const SECOND_NS = 1e9;
const DAY_NS = 86_400 * SECOND_NS;

/** Gives a log's records their times: the session clock, made to rise with every record. Markers depend on this. */
export class LogClock {
  #lastNs = -STEP_NS;
  #baseNs = 0;
  #stampNs = 0;

  /** A new session's clock starts afresh. */
  restart(): void {
    if (this.#stampNs === 0) return;
    this.#baseNs = this.#lastNs;
    this.#stampNs = 0;
  }

  /** Notes the clock as a log read it when it wrote a record. A leap is closed up, so a wrong value costs little. */
  read(stampNs: number): void {
    const leapNs = stampNs - this.#stampNs;
    const limitNs = this.#stampNs === 0 ? 60 * SECOND_NS : DAY_NS;
    if (leapNs < -SECOND_NS || leapNs > limitNs) this.#baseNs = Math.max(0, this.#lastNs) - stampNs;
    this.#stampNs = stampNs;
  }

  /** Notes a value from inside a message, which shows only that the clock had got so far. */
  passed(stampNs: number): void {
    if (stampNs > this.#stampNs) this.read(stampNs);
  }

  next(): number {
    return (this.#lastNs = Math.max(this.#lastNs + STEP_NS, this.#baseNs + this.#stampNs));
  }
}
