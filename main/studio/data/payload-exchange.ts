import { MessageChannel } from 'node:worker_threads';
import { sleep, systemClock } from '../../system/timing.ts';
import type { Calls } from '../../system/worker-thread.ts';
import type { SourceService } from './source-service.ts';

const LEAST_REST_MS = 1000;
/** Lending takes the lender's own thread, which may be recording, so it rests this many times as long. */
const REST_FACTOR = 20;

interface Member {
  service: Calls<SourceService>;
  lacksPayloads: boolean;
  /** Whether some borrower has yet to see it as it is now. */
  isNews: boolean;
  isLending: boolean;
  leaving: AbortController;
}

/** Lends every source that has its payloads to each that holds only hashes, and again as it grows. */
export class PayloadExchange {
  readonly #members = new Map<string, Member>();
  readonly #borrowers = new Map<string, Member>();

  /** The sources that these can borrow from. */
  lendersFor(ids: string[]): string[] {
    if (!ids.some((id) => this.#borrowers.has(id))) return [];
    return [...this.#members.keys()].filter((id) => !this.#borrowers.has(id));
  }

  add(id: string, service: Calls<SourceService>): void {
    const leaving = new AbortController();
    this.#members.set(id, { service, lacksPayloads: false, isNews: false, isLending: false, leaving });
  }

  grew(id: string, lacksPayloads = false): void {
    const member = this.#members.get(id);
    if (!member || member.lacksPayloads) return;
    member.lacksPayloads = lacksPayloads;
    if (lacksPayloads) this.#borrowers.set(id, member);
    if (this.#borrowers.size === 0) return;
    for (const each of lacksPayloads ? this.lendersFor([id]) : [id]) void this.#lend(each);
  }

  remove(id: string): void {
    this.#members.get(id)?.leaving.abort();
    this.#members.delete(id);
    this.#borrowers.delete(id);
    for (const [borrowerId, { service }] of this.#borrowers)
      service.stopBorrowing(borrowerId, id).catch(() => undefined); // A borrower that has died holds nothing.
  }

  async #lend(id: string): Promise<void> {
    const member = this.#members.get(id);
    if (!member) return;
    member.isNews = true;
    if (member.isLending) return;
    member.isLending = true;
    const { signal } = member.leaving;
    const isWanted = () => member.isNews && !member.lacksPayloads && this.#borrowers.size > 0;
    while (isWanted() && !signal.aborted) {
      member.isNews = false;
      const loans = [...this.#borrowers].map(([borrowerId, { service }]) => {
        const { port1, port2 } = new MessageChannel();
        return { borrowerId, service, port1, port2 };
      });
      const startMs = performance.now();
      // The fault of either side is reported for that source.
      await member.service
        .lend(
          id,
          loans.map(({ port1 }) => port1),
        )
        .catch(() => undefined);
      const restMs = Math.max(LEAST_REST_MS, REST_FACTOR * (performance.now() - startMs));
      await Promise.allSettled(
        loans.map(async ({ borrowerId, service, port1, port2 }) => {
          // These two do nothing to a port that has been handed over.
          port1.close();
          if (!signal.aborted) await service.borrow(borrowerId, port2).finally(() => port2.close());
          else port2.close();
        }),
      );
      await sleep(systemClock, restMs, signal);
    }
    member.isLending = false;
    // A loan that was on its way may have come after the news that the source had gone.
    if (signal.aborted) this.remove(id);
  }
}
