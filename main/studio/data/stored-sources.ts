import { type Backing, StoredSource } from './stored-source.ts';
import { Upkeep } from './upkeep.ts';
import { declined, type Problem } from '#shared/base/problem.ts';
import type { ExportSubject } from '../../analysis/exports/export-run.ts';

/** The sources that the data worker has open, by id. */
export class StoredSources {
  readonly #sources = new Map<string, StoredSource>();
  readonly upkeep: Upkeep;

  constructor(onRevised: (id: string) => void) {
    this.upkeep = new Upkeep(this.#sources, onRevised);
  }

  get(id: string): StoredSource {
    const stored = this.#sources.get(id);
    if (!stored) throw declined('That source has been closed');
    return stored;
  }

  add(id: string, backing: Backing): void {
    this.#sources.set(id, new StoredSource(backing));
    backing.source.borrow = (sha256) => this.upkeep.borrow(sha256);
    this.upkeep.wake();
  }

  /** Lends a source to `work`, shielded from the budget from `fromNs` on. The signal aborts if it is closed. */
  async withSubject<Result>(
    id: string,
    fromNs: number,
    work: (subject: ExportSubject, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const { backing, source, closing } = this.get(id);
    const unpin = backing.pin?.(fromNs);
    try {
      return await work({ ...backing.describe(), source, markers: [] }, closing.signal);
    } finally {
      unpin?.();
    }
  }

  /** Resolves with why the recording is incomplete, if it is. */
  async close(id: string): Promise<Problem | undefined> {
    const { backing, source, closing } = this.get(id);
    this.#sources.delete(id);
    closing.abort();
    await backing.close();
    this.upkeep.reviseBorrowers();
    return source.store.problem;
  }
}
