import { hash } from 'node:crypto';
import type { ChainStatus } from '#shared/data/file-status.ts';
import { listLines } from '#shared/model/integrity-words.ts';

const MAX_LISTED_LOGS = 10;

/** Checks each record's `prev_hash` against the line before it, as that was written (AWP-AUD-003). */
export class HashChain {
  /** Where each log after the first begins, in a file that joins several. */
  readonly #joins: number[] = [];
  #brokenLine: number | undefined;
  /** Whether the current log has shown a link, and whether all that has been read of it is its header. */
  #isChained = false;
  #isAtHeader = false;
  #earlierLogs = { hasChained: false, hasUnchained: false };
  #ofLastRecord: string | undefined;
  #ofLastLine: string | undefined;

  /** A file is intact only if each of its logs is. */
  get status(): ChainStatus {
    if (this.#brokenLine !== undefined) return { status: 'broken', line: this.#brokenLine };
    const { hasChained, hasUnchained } = this.#logs;
    return { status: hasChained && !hasUnchained ? 'intact' : 'absent' };
  }

  get notes(): string[] {
    const joins = this.#joins;
    if (joins.length === 0) return [];
    const { hasChained, hasUnchained } = this.#logs;
    const where = listLines(joins.slice(0, MAX_LISTED_LOGS)) + (joins.length > MAX_LISTED_LOGS ? ', …' : '');
    return [
      `This file joins ${joins.length + 1} logs; a new one begins at ${where}. Each is checked by itself, and nothing ties one to the next.` +
        (hasChained && hasUnchained ? ' Only some of them have a hash chain.' : ''),
    ];
  }

  /** A line that is no record may be a damaged link, or litter between two sound ones. */
  skip(bytes: Buffer | undefined): void {
    this.#ofLastLine = hash('sha256', bytes ?? '');
  }

  /** Returns whether the record's link is sound. The value that a header begins a chain with is not specified. */
  link(bytes: Buffer, line: number, claimed: unknown, isHeader: boolean): boolean {
    const isClaimed = typeof claimed === 'string';
    const isFirst = this.#ofLastRecord === undefined;
    const matches = isClaimed && (claimed === this.#ofLastRecord || claimed === this.#ofLastLine);
    const beginsLog = isHeader && (isFirst || claimed === null || claimed === undefined);
    if (beginsLog && !isFirst) {
      this.#joins.push(line);
      this.#earlierLogs = this.#logs;
      this.#isChained = false;
    }
    this.#isAtHeader = beginsLog;
    this.#ofLastRecord = this.#ofLastLine = hash('sha256', bytes);
    if (beginsLog || (!isClaimed && !this.#isChained)) return true;
    this.#isChained = true;
    if (!matches) this.#brokenLine ??= line;
    return matches;
  }

  get #logs() {
    const { hasChained, hasUnchained } = this.#earlierLogs;
    return {
      hasChained: hasChained || this.#isChained,
      hasUnchained: hasUnchained || (!this.#isChained && !this.#isAtHeader),
    };
  }
}
