/** Past this many, the missing number is taken to be one that the world skipped. */
const MAX_AHEAD = 1024;

/** Which `status_seq` numbers have been processed (AWP-CTL-008). A result may overtake a notification. */
export class StatusSequence {
  #acknowledged = 0;
  readonly #ahead = new Set<number>();

  /** Everything up to this has been processed, so the world may forget it (AWP-CTL-010). */
  get acknowledged(): number {
    return this.#acknowledged;
  }

  has(seq: number): boolean {
    return seq <= this.#acknowledged || this.#ahead.has(seq);
  }

  /** False for a number that was delivered before (AWP-LIF-009). */
  accept(seq: number): boolean {
    if (this.has(seq)) return false;
    this.#ahead.add(seq);
    if (this.#ahead.size > MAX_AHEAD) this.#acknowledged = Math.min(...this.#ahead) - 1;
    while (this.#ahead.delete(this.#acknowledged + 1)) this.#acknowledged++;
    return true;
  }
}
