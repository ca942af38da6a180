import { formatProblem, ProblemError, type Problem } from '#shared/base/problem.ts';
import { Condition } from '../../system/waiting.ts';
import { WorkerThread, type Calls } from '../../system/worker-thread.ts';
import type { DataHost } from './data-events.ts';
import type { DataService } from './data-service.ts';

const STALLED_AFTER_S = 10;
/** The end of a recording waits no longer for a worker that is silent. */
const GIVEN_UP_AFTER_S = 30;

const ENDED: Problem = { kind: 'session-lost', title: 'The recording has ended' };
const STALLED: Problem = {
  kind: 'internal',
  title: 'Recording has stalled',
  detail: `Nothing has been stored for over ${STALLED_AFTER_S} s, and what is shown is old`,
  advice: 'Sessions go on. Check the disk; if this stays, restart the studio.',
  commandAdvice: 'Check the disk.',
};

/**
 * The worker that records, and keeps the library. It is started when first needed. One that hangs is not ended, since
 * it holds records and may only be waiting for a disk. If it dies, so does this process: worlds then stop by their watchdogs.
 */
export class LiveWorker {
  readonly #start: () => WorkerThread<DataService>;
  readonly #silence = new Condition();
  #thread: WorkerThread<DataService> | undefined;
  #silentS = 0;
  #isStopped = false;

  constructor(entry: URL, host: DataHost, onStallChanged: () => void) {
    this.#start = () => {
      const thread = new WorkerThread<DataService>(entry, {
        subject: 'Recording',
        local: host,
        workerData: 'live',
        heapMb: Infinity,
        hungAfterS: Infinity,
        onSilence: (seconds) => {
          const before = this.stall;
          this.#silentS = seconds;
          this.#silence.changed();
          if (this.stall !== before) onStallChanged();
        },
      });
      void thread.ended.then((fault) => {
        if (fault)
          process.nextTick(() => {
            throw new Error(formatProblem(fault));
          });
      });
      return thread;
    };
  }

  get service(): Calls<DataService> {
    if (this.#isStopped && !this.#thread) throw new ProblemError(ENDED);
    return (this.#thread ??= this.#start()).service;
  }

  /** Set while it does not answer. */
  get stall(): Problem | undefined {
    return this.#silentS > STALLED_AFTER_S ? STALLED : undefined;
  }

  start(): void {
    this.#thread ??= this.#start();
  }

  /** Resolves with why the recording is incomplete, if it is. */
  async close(id: string): Promise<Problem | undefined> {
    const answered = new AbortController();
    const givenUp = this.#silence.until(() => this.#silentS > GIVEN_UP_AFTER_S, answered.signal);
    try {
      return await Promise.race([this.service.close(id), givenUp.then(() => STALLED)]);
    } finally {
      answered.abort();
    }
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#thread?.stop(ENDED);
  }
}
