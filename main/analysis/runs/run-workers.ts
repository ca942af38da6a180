import { availableParallelism } from 'node:os';
import { declined } from '#shared/base/problem.ts';
import { WorkerThread, type Calls } from '../../system/worker-thread.ts';
import type { RunService } from './run-service.ts';

const MOST_WORKERS = 8;
const MOST_ASKED = 64;
/** While one file waits for the disk or the network, its worker reads another. */
const FILES_AT_ONCE = 3;
const YOUNG_MB = 24;
const CANCELLED = declined('The scoring was cancelled');

export interface WorkerTerms {
  entry: URL;
  /** By default one for each core, and in the background one fewer. */
  count?: number;
  /** They yield to whatever else the machine does. */
  isBackground?: boolean;
}

/** Threads that read files. A file that hangs one, or takes all of its memory, fails alone. */
export class RunWorkers {
  readonly #terms: WorkerTerms;
  readonly #signal: AbortSignal;
  readonly #threads: (WorkerThread<RunService> | undefined)[] = [];
  readonly #started = new Set<WorkerThread<RunService>>();
  #isClosed = false;
  readonly #stop = () => void this.#close();

  /** The first starts at once, so that it loads while the files are found. */
  constructor(terms: WorkerTerms, signal: AbortSignal) {
    [this.#terms, this.#signal] = [terms, signal];
    this.#threadAt(0);
    signal.addEventListener('abort', this.#stop);
  }

  /** Does `work` for each item, in any order. What it throws goes to `onFault`, unless it was cancelled. */
  async each<Item>(
    items: Item[],
    work: (service: Calls<RunService>, item: Item) => Promise<void>,
    onFault: (item: Item, error: unknown) => void,
  ): Promise<void> {
    const cores = Math.max(1, availableParallelism() - Number(this.#terms.isBackground === true));
    const { count = Math.min(MOST_WORKERS, cores) } = this.#terms;
    const workers = Math.min(count, items.length, MOST_ASKED);
    const suspects: Item[] = [];
    const attempt = async (slot: number, item: Item, isAlone: boolean) => {
      const thread = this.#threadAt(slot);
      await work(thread.service, item).catch((error: unknown) => {
        this.#requireOpen();
        if (thread.isRunning || isAlone) onFault(item, error);
        else suspects.push(item);
      });
    };
    const waiting = items.values();
    const lanes = Array.from({ length: workers * FILES_AT_ONCE }, async (_, lane) => {
      for (const item of waiting) await attempt(lane % workers, item, false);
    });
    await Promise.all(lanes);
    // Any of the files that a thread had may have ended it.
    for (const item of suspects) await attempt(0, item, true);
  }

  get first(): Calls<RunService> {
    return this.#threadAt(0).service;
  }

  async closeAfter<Result>(work: Promise<Result>): Promise<Result> {
    try {
      return await work;
    } catch (error) {
      throw this.#signal.aborted ? CANCELLED : error;
    } finally {
      await this.#close();
    }
  }

  async #close(): Promise<void> {
    this.#isClosed = true;
    this.#signal.removeEventListener('abort', this.#stop);
    await Promise.all([...this.#started].map((thread) => thread.stop(CANCELLED.problem)));
  }

  #requireOpen(): void {
    if (this.#isClosed || this.#signal.aborted) throw CANCELLED;
  }

  #threadAt(slot: number): WorkerThread<RunService> {
    this.#requireOpen();
    const known = this.#threads[slot];
    if (known?.isRunning) return known;
    const { entry, isBackground } = this.#terms;
    const workerData = isBackground ? 'background-runs' : 'runs';
    const thread = new WorkerThread<RunService>(entry, {
      subject: 'The reading of the file',
      workerData,
      youngMb: YOUNG_MB,
    });
    this.#started.add(thread);
    void thread.ended.then(() => this.#started.delete(thread));
    return (this.#threads[slot] = thread);
  }
}
