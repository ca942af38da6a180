import { Worker, type MessagePort } from 'node:worker_threads';
import { connectRpc, type Remote } from '#shared/api/rpc.ts';
import { messageOf, ProblemError, type Problem } from '#shared/base/problem.ts';
import { OUT_OF_MEMORY_CODE, resourceLimitsFor } from './heap-limit.ts';
import { PausableInterval } from './pausable-interval.ts';
import { threadCarrier } from './thread-carrier.ts';
import { settleWithin, systemClock } from './timing.ts';
import { deferred } from './waiting.ts';

const HEAP_VARIABLE = 'AWP_STUDIO_WORKER_HEAP_MB';
const DEFAULT_HEAP_MB = 1024;
/** Twice as long as a read from a remote file may block. */
const HUNG_AFTER_S = 60;
/** A thread that is stuck in a call to the system ends only when that returns. */
const LONGEST_STOP_MS = 2000;

export type Calls<Api extends object> = Pick<Remote<Api>, keyof Api & keyof Remote<Api>>;

interface WorkerOptions {
  /** Begins the title of a problem, as “The export” does “The export ran out of memory”. */
  subject: string;
  /** What the worker may call. */
  local?: object;
  workerData?: unknown;
  /** The ports in `workerData`. */
  transferList?: MessagePort[];
  heapMb?: number;
  /** The room for new objects, which V8 would otherwise go on enlarging for as long as the worker is busy. */
  youngMb?: number;
  /** It is ended once it has owed an answer and said nothing for this long. */
  hungAfterS?: number;
  /** It keeps the process alive only while it owes an answer. */
  isBackground?: boolean;
  /** Called for each second of silence, and with 0 when that ends. */
  onSilence?: (seconds: number) => void;
}

function configuredHeapMb(): number {
  const asked = Number(process.env[HEAP_VARIABLE]);
  return asked > 0 ? asked : DEFAULT_HEAP_MB;
}

/** A worker that serves `Api`. If it dies, runs out of memory or hangs, every call is refused with the reason. */
export class WorkerThread<Api extends object> {
  readonly service: Calls<Api>;
  readonly threadId: number;
  readonly #worker: Worker;
  readonly #remote: Remote<Api>;
  readonly #options: WorkerOptions;
  readonly #watch: PausableInterval;
  readonly #ended = deferred<Problem | undefined>();
  #refusal: Problem | undefined;
  #owedAnswers = 0;
  #silentS = 0;

  constructor(entry: URL, options: WorkerOptions) {
    const { subject, local = {}, workerData, transferList, heapMb = configuredHeapMb() } = options;
    this.#options = options;
    const resourceLimits = { ...resourceLimitsFor(heapMb), maxYoungGenerationSizeMb: options.youngMb };
    // The flags of a program that uses the API, such as `--input-type`, are not for this entry.
    const worker = (this.#worker = new Worker(entry, {
      workerData,
      transferList,
      resourceLimits,
      execArgv: [],
    }));
    this.threadId = worker.threadId;
    this.#remote = connectRpc<Api>(local, threadCarrier(worker));
    this.#watch = new PausableInterval(1000, () => this.#countSecond());
    this.service = new Proxy({} as Calls<Api>, {
      get: (_, method: string) =>
        method === 'then' ? undefined : (...args: unknown[]) => this.#call(method, args),
    });

    worker.on('message', () => this.#setSilence(0));
    const exhausted = () =>
      this.#fail(
        `${subject} ran out of memory`,
        `It needed more than ${heapMb} MiB. Nothing else was affected.`,
        `To allow more, start the studio with ${HEAP_VARIABLE} set above ${heapMb}.`,
      );
    worker.on('exit', (code) => {
      if (code === OUT_OF_MEMORY_CODE) exhausted();
      else this.#fail(`${subject} failed`, `Its worker ended with code ${code}.`);
    });
    worker.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'ERR_WORKER_OUT_OF_MEMORY' && heapMb < Infinity) exhausted();
      else this.#fail(`${subject} failed`, messageOf(error));
    });
  }

  /** Resolves once the thread has gone, with the reason unless it was `stop`. */
  get ended(): Promise<Problem | undefined> {
    return this.#ended.promise;
  }

  get isRunning(): boolean {
    return this.#refusal === undefined;
  }

  /** Calls that are waiting, and any later ones, are refused with `refusal`. */
  async stop(refusal: Problem): Promise<void> {
    this.#end(refusal, undefined);
    await this.ended;
  }

  async #call(method: string, args: unknown[]): Promise<unknown> {
    if (this.#refusal) throw new ProblemError(this.#refusal);
    this.#owedAnswers += 1;
    this.#watch.runIf(true);
    this.#worker.ref();
    try {
      return await (this.#remote.$call as (...call: unknown[]) => Promise<unknown>)(method, ...args);
    } finally {
      this.#owedAnswers -= 1;
      if (this.#options.isBackground && this.#owedAnswers === 0 && this.isRunning) this.#worker.unref();
    }
  }

  /** Seconds are counted one at a time, so that a sleep of the machine, or a stall of this thread, adds at most one. */
  #countSecond(): void {
    const { subject, hungAfterS = HUNG_AFTER_S } = this.#options;
    this.#watch.runIf(this.#owedAnswers > 0);
    if (this.#owedAnswers === 0) return;
    // A worker that is busy with a long call still answers this, though it has no such method.
    if (this.#silentS === 0)
      this.#remote.$callRaw({ method: 'ping', args: [], optional: true }).catch(() => undefined);
    this.#setSilence(this.#silentS + 1);
    if (this.#silentS > hungAfterS)
      this.#fail(
        `${subject} stopped answering`,
        `It was ended after ${hungAfterS} s. Nothing else was affected.`,
      );
  }

  #setSilence(seconds: number): void {
    if (seconds === this.#silentS) return;
    this.#silentS = seconds;
    this.#options.onSilence?.(seconds);
  }

  #fail(title: string, detail: string, advice?: string): void {
    const problem: Problem = { kind: 'internal', title, detail, advice };
    this.#end(problem, problem);
  }

  #end(refusal: Problem, fault: Problem | undefined): void {
    if (this.#refusal) return;
    this.#refusal = refusal;
    this.#watch.runIf(false);
    this.#remote.$close(new ProblemError(refusal));
    void settleWithin(systemClock, LONGEST_STOP_MS, this.#worker.terminate()).then(() =>
      this.#ended.resolve(fault),
    );
  }
}
