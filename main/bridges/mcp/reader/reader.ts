import { settleWithin, systemClock } from '../../../system/timing.ts';
import { WorkerThread, type Calls } from '../../../system/worker-thread.ts';
import type { ReaderService } from './service.ts';

const LONGEST_CLOSE_MS = 1000;

/** A thread that is started when first needed, and again if a file or a frame has killed it. */
export class Reader {
  readonly #logWorker: URL;
  #loading: Promise<{ entry: URL }> | undefined;
  #thread: WorkerThread<ReaderService> | undefined;

  constructor(logWorker: URL) {
    this.#logWorker = logWorker;
  }

  async call<Result>(use: (service: Calls<ReaderService>) => Promise<Result>): Promise<Result> {
    const { entry } = await (this.#loading ??= import('./thread.ts'));
    if (!this.#thread?.isRunning)
      this.#thread = new WorkerThread(entry, { subject: 'The reader', workerData: this.#logWorker.href });
    return use(this.#thread.service);
  }

  /** Starts the thread ahead of its first use, which reports any failure. */
  warmUp(): Promise<void> {
    return this.call((service) => service.ready()).catch(() => undefined);
  }

  async close(): Promise<void> {
    await this.#loading;
    if (!this.#thread) return;
    await settleWithin(systemClock, LONGEST_CLOSE_MS, this.#thread.service.close());
    await this.#thread.stop({ kind: 'session-lost', title: 'The bridge is closing' });
  }
}
