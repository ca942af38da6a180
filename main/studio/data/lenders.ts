import { setImmediate } from 'node:timers/promises';
import { PayloadLender, type PayloadIndex } from '../../analysis/payload-lender.ts';
import type { Loan } from './loans.ts';

/** The sources in which one that holds only hashes finds its payloads. It hashes them in its own thread. */
export class Lenders {
  readonly #held = new Map<string, { loan: Loan; lender: PayloadLender }>();

  get indexes(): Map<string, PayloadIndex> {
    return new Map([...this.#held].map(([id, { lender }]) => [id, lender.index]));
  }

  /** Takes a source in place of its earlier snapshot. Resolves, once it is hashed, with whether it had anything new. */
  async add(loan: Loan, index = this.#held.get(loan.id)?.lender.index): Promise<boolean> {
    this.remove(loan.id);
    const held = { loan, lender: new PayloadLender(loan.source, index) };
    this.#held.set(loan.id, held);
    const before = held.lender.index.timesNs.size;
    try {
      while (this.#held.get(loan.id) === held && !held.lender.catchUp()) await setImmediate();
    } catch {
      // What is wrong with that source is said in its own tab. What has been hashed of it is still lent.
    }
    return held.lender.index.timesNs.size > before;
  }

  /** Returns whether it was there. */
  remove(id: string): boolean {
    this.#held.get(id)?.loan.end();
    return this.#held.delete(id);
  }

  readonly find = (sha256: string): Uint8Array | undefined => {
    for (const { lender } of this.#held.values()) {
      try {
        const payload = lender.find(sha256);
        if (payload) return payload;
      } catch {
        // Its files are closed with its worker, which may be before this thread hears of that.
      }
    }
    return undefined;
  };

  close(): void {
    for (const id of this.#held.keys()) this.remove(id);
  }
}
