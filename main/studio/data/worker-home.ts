import { randomUUID } from 'node:crypto';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { Library, type RangeCopier } from '../../library/library.ts';
import type { IndexOptions } from '../../recording/index-cache.ts';
import { sweepScratch } from '../../system/scratch.ts';
import type { DataHost } from './data-events.ts';
import { placesIn } from './home-places.ts';
import type { JobInput, JobName, JobResult } from './jobs.ts';
import { lend } from './loans.ts';

/** The studio's home as a data worker has it. A command that records to a file gives it none. */
export class WorkerHome {
  readonly #host: DataHost;
  readonly #indexOptions: IndexOptions | undefined;
  #entered: { folder: string; library: Library; places: ReturnType<typeof placesIn> } | undefined;

  constructor(host: DataHost, indexOptions: IndexOptions | undefined) {
    [this.#host, this.#indexOptions] = [host, indexOptions];
  }

  get library(): Library {
    return this.#required.library;
  }

  get places(): ReturnType<typeof placesIn> {
    return this.#required.places;
  }

  /** Reads and changes nothing. */
  enter(home: string, budgetBytes = Infinity, onDeleted: () => void = () => undefined): void {
    const copier: RangeCopier = {
      fromSource: (subject, clip) => {
        const { port1, port2 } = new MessageChannel();
        lend([port1], { ...subject, id: subject.evidenceId });
        return this.#runJob('keepRange', { home, clip, markers: subject.markers }, [port2]);
      },
      fromDisk: (path, clip) => this.#runJob('keepFromDisk', { home, path, clip }),
    };
    const library = new Library(home, budgetBytes, onDeleted, copier);
    this.#entered = { folder: home, library, places: placesIn(home, this.#indexOptions) };
  }

  /** Brings the library within its budget, and finishes what a studio that died left undone. */
  async tidy(): Promise<void> {
    const { folder, library, places } = this.#required;
    await Promise.all([library.tidy(), sweepScratch(folder)]);
    await library.recover();
    await places.indexes?.prune();
  }

  verifyTables(path: string, signal: AbortSignal): Promise<JobResult<'verifyTables'>> {
    const input = { home: this.#required.folder, path, indexes: this.#indexOptions };
    return this.#runJob('verifyTables', input, [], signal);
  }

  async #runJob<Name extends JobName>(
    name: Name,
    input: JobInput<Name>,
    subjects: MessagePort[] = [],
    signal?: AbortSignal,
  ): Promise<JobResult<Name>> {
    const jobId = randomUUID();
    const cancel = () => this.#host.cancelJob(jobId);
    signal?.addEventListener('abort', cancel);
    try {
      return (await this.#host.runJob(jobId, name, input, subjects)) as JobResult<Name>;
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  }

  get #required() {
    if (!this.#entered) throw new Error('The data worker has no home');
    return this.#entered;
  }
}
