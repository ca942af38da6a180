import { IndexCache, type IndexOptions } from '../../recording/index-cache.ts';
import { Library } from '../../library/library.ts';
import { join } from 'node:path';
import { scratchOf, sweepScratch } from '../../system/scratch.ts';

/** The studio's home as the data worker has it. A command that records to a file gives it no library. */
export class WorkerHome {
  indexes: IndexCache | undefined;
  readonly #indexOptions: IndexOptions | undefined;
  #opened: { scratch: string; library: Library } | undefined;

  constructor(indexOptions: IndexOptions | undefined) {
    this.#indexOptions = indexOptions;
  }

  get library(): Library {
    return this.#required.library;
  }

  get scratch(): string {
    return this.#required.scratch;
  }

  /** Opens the library, which can be recorded in at once, and then finishes what a studio that died left undone there. */
  async open(folder: string, budgetBytes: number, onDeleted: () => void): Promise<void> {
    const library = new Library(folder, budgetBytes, onDeleted);
    this.#opened = { scratch: scratchOf(folder), library };
    this.indexes = this.#indexOptions && new IndexCache(join(folder, 'indexes'), this.#indexOptions);
    await Promise.all([library.tidy(), sweepScratch(folder)]);
    await library.recover();
    await this.indexes?.prune();
  }

  get #required() {
    if (!this.#opened) throw new Error('The data worker has no home');
    return this.#opened;
  }
}
