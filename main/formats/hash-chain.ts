import { hash } from 'node:crypto';
import type { ChainStatus } from '#shared/api/recordings.ts';

/** Checks each record's `prev_hash` against the line before it, as that was written (AWP-AUD-003). */
export class HashChain {
  #status: ChainStatus = { status: 'absent' };
  #ofLastRecord: string | undefined;
  #ofLastLine: string | undefined;

  get status(): ChainStatus {
    return this.#status;
  }

  /** A line that is no record may be a damaged link, or litter between two sound ones. */
  skip(bytes: Buffer | undefined): void {
    this.#ofLastLine = hash('sha256', bytes ?? '');
  }

  /** Returns whether the record's link is sound. The value that a header begins a chain with is not specified. */
  link(bytes: Buffer, line: number, claimed: unknown, isHeader: boolean): boolean {
    const isClaimed = typeof claimed === 'string';
    const isUnchained = !isClaimed && this.#status.status === 'absent';
    const beginsChain = isHeader && this.#ofLastRecord === undefined;
    const matches = isClaimed && (claimed === this.#ofLastRecord || claimed === this.#ofLastLine);
    this.#ofLastRecord = this.#ofLastLine = hash('sha256', bytes);
    if (isUnchained || beginsChain) return true;
    if (this.#status.status !== 'broken')
      this.#status = matches ? { status: 'intact' } : { status: 'broken', line };
    return matches;
  }
}
