import { Worker } from 'node:worker_threads';
import { connectRpc, type Remote } from '#shared/api/rpc.ts';
import { threadCarrier } from '../../../system/thread-carrier.ts';
import { settleWithin, systemClock } from '../../../system/timing.ts';
import type { ReaderService } from './service.ts';

const LONGEST_CLOSE_MS = 1000;

/** A thread that is started when first needed, and again if a file or a frame has killed it. */
export class Reader {
  readonly #logWorker: URL;
  #running: Promise<{ worker: Worker; service: Remote<ReaderService> }> | undefined;

  constructor(logWorker: URL) {
    this.#logWorker = logWorker;
  }

  async call<Result>(use: (service: Remote<ReaderService>) => Promise<Result>): Promise<Result> {
    return use((await (this.#running ??= this.#start())).service);
  }

  /** Starts the thread ahead of its first use, which reports any failure. */
  warmUp(): Promise<void> {
    return this.call((service) => service.ready()).catch(() => undefined);
  }

  async close(): Promise<void> {
    const running = await this.#running;
    if (!running) return;
    await settleWithin(systemClock, LONGEST_CLOSE_MS, running.service.close());
    await running.worker.terminate();
  }

  async #start() {
    const { entry } = await import('./thread.ts');
    const worker = new Worker(entry, { workerData: this.#logWorker.href });
    const service = connectRpc<ReaderService>({}, threadCarrier(worker));
    worker.on('error', (error) => {
      this.#running = undefined;
      service.$close(error);
    });
    return { worker, service };
  }
}
