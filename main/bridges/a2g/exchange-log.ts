import { MIB } from '#shared/base/limits.ts';

/** A frame has to hold all that is kept. */
const MOST_KEPT_CHARACTERS = 4 * MIB;

/** What passed between the game, the bridge and the upstream service, by the step in which it is sent on. */
export class ExchangeLog {
  readonly #entries: { step: number; json: string }[] = [];
  #characters = 0;
  #count = 0;
  #step = 0;

  /** Entries are numbered, so that a reader sees if it has missed any. */
  add(text: string, facts: object = {}): void {
    const json = JSON.stringify({ text, n: ++this.#count, ...facts });
    this.#entries.push({ step: this.#step + 1, json });
    this.#characters += json.length;
    while (this.#characters > MOST_KEPT_CHARACTERS)
      this.#characters -= this.#entries.shift()?.json.length ?? 0;
  }

  step(): void {
    this.#step++;
  }

  recall(steps: number): Uint8Array {
    const first = this.#entries.findLastIndex(({ step }) => step <= this.#step - steps) + 1;
    const recent = this.#entries.slice(first).filter(({ step }) => step <= this.#step);
    return Buffer.from(`{"events":[${recent.map(({ json }) => json).join()}]}`);
  }
}
