import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { MIB } from '#shared/base/limits.ts';
import { declined, type Problem } from '#shared/base/problem.ts';
import { isRemote } from '#shared/base/remote-address.ts';
import { removePinsOf } from '../../library/pins.ts';
import { settleWithin, systemClock } from '../../system/timing.ts';
import { WorkerThread, type Calls } from '../../system/worker-thread.ts';
import type { DataHost } from './data-events.ts';
import type { DataService } from './data-service.ts';

/** A worker takes some 30 MB and a quarter of a second to start, so past this many, small files share one. */
const SHARES_FROM_WORKERS = 8;
const SMALL_BYTES = 4 * MIB;
const MOST_WORKERS = 64;
/** For the file's tables to be saved. */
const LONGEST_CLOSE_MS = 5000;

const CLOSED = declined('That source has been closed');

interface FileWorker {
  thread: WorkerThread<DataService>;
  /** The files that it reads, by their ids. */
  paths: Map<string, string>;
}

interface Options {
  entry: URL;
  home: string;
  serve(): { host: DataHost; cancelJobs: () => void };
  /** The file's worker has died or hung. Its queries are refused with the same problem until it is closed. */
  onFault(id: string, problem: Problem): void;
}

/** Of a file or a folder of segments. What cannot be measured is refused by its worker, which says why. */
async function sizeOf(path: string): Promise<number> {
  // Waiting for a server would hold up the other files of a shared worker.
  if (isRemote(path)) return Infinity;
  const names = await readdir(path).catch(() => undefined);
  const paths = names?.map((name) => join(path, name)) ?? [path];
  const all = await Promise.all(paths.map((each) => stat(each).catch(() => undefined)));
  return all.reduce((sum, stats) => sum + (stats?.size ?? 0), 0);
}

/** The workers that read files. Each ends with its last file. */
export class FileWorkers {
  readonly #options: Options;
  readonly #workers = new Set<FileWorker>();
  readonly #byId = new Map<string, FileWorker>();
  #spare: FileWorker | undefined;
  #shared: FileWorker | undefined;

  constructor(options: Options) {
    this.#options = options;
  }

  /** Starts the worker of the next file ahead of time. */
  warmUp(): void {
    this.#spare ??= this.#start();
  }

  serviceOf(id: string): Calls<DataService> | undefined {
    return this.#byId.get(id)?.thread.service;
  }

  /** Starts reading a file. Rejects if it plainly cannot be; the rest is told by `onFile`. */
  async open(id: string, path: string) {
    const isShared = this.#workers.size >= SHARES_FROM_WORKERS && (await sizeOf(path)) <= SMALL_BYTES;
    const worker = isShared && this.#shared?.thread.isRunning ? this.#shared : this.#take();
    if (isShared) this.#shared = worker;
    worker.paths.set(id, path);
    this.#byId.set(id, worker);
    const { service } = worker.thread;
    try {
      const [entry, status] = await Promise.all([service.describeRecording(path), service.read(id, path)]);
      // While an answer is owed, a hang is noticed though no window asks anything.
      service.whenRead(id).catch(() => undefined);
      return { entry, status };
    } catch (error) {
      await this.close(id);
      throw error;
    }
  }

  async close(id: string): Promise<void> {
    const worker = this.#byId.get(id);
    if (!worker) return;
    this.#byId.delete(id);
    await settleWithin(systemClock, LONGEST_CLOSE_MS, worker.thread.service.close(id));
    if ([...this.#byId.values()].includes(worker)) worker.paths.delete(id);
    else await this.#end(worker);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#workers].map((worker) => this.#end(worker)));
  }

  #take(): FileWorker {
    const spare = this.#spare;
    this.#spare = undefined;
    if (spare?.thread.isRunning) return spare;
    if (this.#workers.size < MOST_WORKERS) return this.#start();
    throw declined(`At most ${MOST_WORKERS} large files can be open`, { advice: 'Close one of them first.' });
  }

  #start(): FileWorker {
    const { entry, home } = this.#options;
    const { host, cancelJobs } = this.#options.serve();
    const thread = new WorkerThread<DataService>(entry, {
      subject: 'The reading of the file',
      local: host,
    });
    const worker: FileWorker = { thread, paths: new Map() };
    this.#workers.add(worker);
    thread.service.enterHome(home).catch(() => undefined); // The next call fails too, and says why.
    void thread.ended.then(async (fault) => {
      cancelJobs();
      if (!fault) return;
      await this.#end(worker);
      for (const id of worker.paths.keys()) if (this.#byId.has(id)) this.#options.onFault(id, fault);
    });
    return worker;
  }

  /** A worker that did not close its files has left its pins in the library. */
  async #end(worker: FileWorker): Promise<void> {
    const { thread, paths } = worker;
    this.#workers.delete(worker);
    await thread.stop(CLOSED.problem);
    await Promise.all([...paths.values()].map((path) => removePinsOf(thread.threadId, path)));
  }
}
