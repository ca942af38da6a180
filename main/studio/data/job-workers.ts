import type { MessagePort } from 'node:worker_threads';
import { declined, type Problem } from '#shared/base/problem.ts';
import { sweepScratch } from '../../system/scratch.ts';
import { settleWithin, systemClock } from '../../system/timing.ts';
import { Condition } from '../../system/waiting.ts';
import { WorkerThread } from '../../system/worker-thread.ts';
import type { JobService } from './job-service.ts';
import type { JobName } from './jobs.ts';

/** Of each kind, so that no kind waits for another. */
const MOST_AT_ONCE = 3;
/** A job that is cancelled has this long to stop at a clean place. */
const GRACE_MS = 1000;

const SUBJECTS: Record<JobName, string> = {
  export: 'The export',
  compare: 'The comparison',
  excerpt: 'The excerpt',
  keepRange: 'The copying of the range',
  keepFromDisk: 'The copying of the range',
  addModel: 'The reading of the model',
  robotModel: 'The reading of the model',
  verifyTables: 'The check of the file',
  listEpisodes: 'The listing of episodes',
  reviewEpisodes: 'The review of episodes',
  proposeDataset: 'The reading of the episodes',
  dataset: 'The export',
};

export interface JobOrder {
  name: JobName;
  input: unknown;
  subjects: MessagePort[];
  lenders?: MessagePort[];
  signal: AbortSignal;
  onProgress?: (share: number) => void;
}

/** Runs each job in a new worker, which ends with it. */
export class JobWorkers {
  readonly #entry: URL;
  readonly #home: string;
  readonly #running = new Set<JobOrder>();
  readonly #unfinished = new Set<Promise<unknown>>();
  readonly #turn = new Condition();
  readonly #stopping = new AbortController();

  constructor(entry: URL, home: string) {
    [this.#entry, this.#home] = [entry, home];
  }

  /** Settles once the worker has gone and nothing unfinished is left of it. */
  run(order: JobOrder): Promise<unknown> {
    const ended = this.#run(order).finally(() => this.#unfinished.delete(ended));
    this.#unfinished.add(ended);
    return ended;
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await Promise.allSettled(this.#unfinished);
  }

  async #run(order: JobOrder): Promise<unknown> {
    const { name, subjects, lenders = [] } = order;
    const cancelled = declined(`${SUBJECTS[name]} was cancelled`, { detail: 'Nothing was written.' });
    const signal = AbortSignal.any([order.signal, this.#stopping.signal]);
    const takeTurn = () =>
      [...this.#running].filter((other) => other.name === name).length < MOST_AT_ONCE &&
      Boolean(this.#running.add(order));
    try {
      if (!(await this.#turn.until(takeTurn, signal))) throw cancelled;
      return await this.#inWorker(order, signal, cancelled.problem);
    } catch (error) {
      throw signal.aborted ? cancelled : error;
    } finally {
      for (const port of [...subjects, ...lenders]) port.close();
      this.#running.delete(order);
      this.#turn.changed();
    }
  }

  async #inWorker(order: JobOrder, signal: AbortSignal, cancelled: Problem): Promise<unknown> {
    const { name, input, subjects, lenders = [], onProgress = () => undefined } = order;
    const thread = new WorkerThread<JobService>(this.#entry, {
      subject: SUBJECTS[name],
      local: { onProgress },
      workerData: 'job',
    });
    const result = thread.service.run(name, input, subjects, lenders);
    const cancel = () => {
      thread.service.cancel().catch(() => undefined); // It has ended already.
      void settleWithin(systemClock, GRACE_MS, result).then(() => thread.stop(cancelled));
    };
    signal.addEventListener('abort', cancel);
    if (signal.aborted) cancel();
    try {
      return await result;
    } finally {
      signal.removeEventListener('abort', cancel);
      await thread.stop(cancelled);
      await sweepScratch(this.#home, thread.threadId);
    }
  }
}
