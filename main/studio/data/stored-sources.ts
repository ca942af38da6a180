import { declined, type Problem } from '#shared/base/problem.ts';
import { type Backing, StoredSource } from './stored-source.ts';
import { Upkeep } from './upkeep.ts';

/** The sources that a data worker has open, by id. */
export class StoredSources {
  readonly #sources = new Map<string, StoredSource>();
  readonly #upkeep = new Upkeep(this.#sources);

  find(id: string): StoredSource | undefined {
    return this.#sources.get(id);
  }

  get(id: string): StoredSource {
    const stored = this.find(id);
    if (!stored) throw declined('That source has been closed');
    return stored;
  }

  /** One that replaces another reading of its file goes on with that one's lenders. */
  add(id: string, backing: Backing): void {
    this.#sources.set(id, new StoredSource(backing, this.find(id)?.lenders));
    if (backing.maintain) this.#upkeep.wake();
  }

  /** Resolves with why the recording is incomplete, if it is. */
  async close(id: string): Promise<Problem | undefined> {
    const { backing, source, closing, lenders } = this.get(id);
    this.#sources.delete(id);
    closing.abort();
    lenders.close();
    await backing.close();
    return source.store.problem;
  }
}
