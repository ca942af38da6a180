import { setImmediate as turn } from 'node:timers/promises';

/** A clock for the link that moves only when a test moves it. */
export class ManualClock {
  #nowMs = 0;
  #timers = new Set();

  nowNs() {
    return Math.round(this.#nowMs * 1e6);
  }

  after(delayMs, callback) {
    const timer = { dueMs: this.#nowMs + Math.max(0, delayMs), callback };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  }

  /** Time passes, and timers stand still. */
  sleepThrough(byMs) {
    this.#nowMs += byMs;
    for (const timer of this.#timers) timer.dueMs += byMs;
  }

  /** Fires the timers that fall due, in order, letting promises settle around each. */
  async advance(byMs = 0) {
    const endMs = this.#nowMs + byMs;
    for (;;) {
      await turn();
      const [next] = [...this.#timers].sort((a, b) => a.dueMs - b.dueMs);
      if (!next || next.dueMs > endMs) break;
      this.#timers.delete(next);
      this.#nowMs = next.dueMs;
      next.callback();
    }
    this.#nowMs = endMs;
  }
}
