import { EventEmitter } from 'node:events';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { declined, type Problem } from '#shared/base/problem.ts';
import type { SessionPage, SessionSearch } from '#shared/data/file-sessions.ts';
import type { RecordStore } from '../../sources/recorder.ts';
import type { Calls } from '../../system/worker-thread.ts';
import type { DataEvents, FileUpdate } from './data-events.ts';
import { hostFor } from './data-host.ts';
import { FileWorkers } from './file-workers.ts';
import { JobWorkers } from './job-workers.ts';
import type { JobInput, JobName, JobResult } from './jobs.ts';
import { LiveWorker } from './live-worker.ts';
import { PayloadExchange } from './payload-exchange.ts';
import type { SourceService } from './source-service.ts';

interface Events {
  onFile: [id: string, news: FileUpdate];
  onRevised: [id: string];
  /** The file's worker has died or hung. */
  onFileFault: [id: string, problem: Problem];
  /** The live worker has stalled, or answers again. */
  onStall: [];
}

export interface JobOptions {
  signal?: AbortSignal;
  onProgress?: (share: number) => void;
  /** Where the range that the job needs begins. */
  fromNs?: number;
  /** Set it to false if the job has no use for the payloads that a log lacks. */
  borrowsPayloads?: boolean;
}

interface Held {
  service: Calls<SourceService>;
  closing: AbortController;
  jobs: Set<Promise<unknown>>;
}

/** The wire thread's end of the data workers: one that records, one for each file, and one for each job. */
export class DataClient implements RecordStore {
  readonly events = new EventEmitter<Events>();
  readonly entry: URL;
  readonly live: LiveWorker;
  readonly #files: FileWorkers;
  readonly #jobs: JobWorkers;
  readonly #exchange = new PayloadExchange();
  readonly #held = new Map<string, Held>();

  /** No worker is started until it is needed. */
  constructor(entry: URL, home: string) {
    const { events } = this;
    const told: DataEvents = {
      onFile: (id, news) => {
        this.#exchange.grew(id, news.lacksPayloads);
        events.emit('onFile', id, news);
      },
      onRevised: (id) => void events.emit('onRevised', id),
    };
    const serve = () => hostFor(this.#jobs, told);
    this.entry = entry;
    this.#jobs = new JobWorkers(entry, home);
    this.live = new LiveWorker(entry, serve().host, () => events.emit('onStall'));
    this.#files = new FileWorkers({
      entry,
      home,
      serve,
      onFault: (id, problem) => {
        void this.#withdraw(id);
        events.emit('onFileFault', id, problem);
      },
    });
  }

  /** Starts the worker that a launch will need first, so that it loads while the rest of the engine does. */
  warmUp(opensFile: boolean): void {
    if (opensFile) this.#files.warmUp();
    else this.live.start();
  }

  readonly create: RecordStore['create'] = (id, ...rest) => {
    this.#hold(id, this.live.service);
    return this.live.service.create(id, ...rest);
  };

  readonly append: RecordStore['append'] = (id, ...rest) => {
    const stored = this.live.service.append(id, ...rest);
    this.#exchange.grew(id);
    return stored;
  };

  /** Starts reading a file. Rejects if it plainly cannot be; the rest is told by `onFile`. */
  async open(id: string, path: string) {
    const opened = await this.#files.open(id, path);
    const service = this.#files.serviceOf(id);
    if (service) this.#hold(id, service);
    return opened;
  }

  async stopReading(id: string): Promise<void> {
    await this.#files.serviceOf(id)?.stopReading(id);
  }

  showSession(id: string, number: number | undefined): Promise<void> {
    return this.#fileService(id).showSession(id, number);
  }

  findSessions(id: string, search: SessionSearch): Promise<SessionPage> {
    return this.#fileService(id).findSessions(id, search);
  }

  readonly query: RecordStore['query'] = async (id, ...rest) => this.#get(id).service.query(id, ...rest);

  /** Runs a job on sources as they stand now. It is cancelled if one of them is closed. */
  async runJob<Name extends JobName>(
    name: Name,
    sourceIds: string[],
    input: JobInput<Name>,
    { signal, onProgress, fromNs = 0, borrowsPayloads = true }: JobOptions = {},
  ): Promise<JobResult<Name>> {
    const sources = sourceIds.map((id) => this.#get(id));
    const lenderIds = borrowsPayloads ? this.#exchange.lendersFor(sourceIds) : [];
    const subjects = sourceIds.map((id) => this.#lend(id, fromNs));
    const lenders = lenderIds.map((id) => this.#lend(id));
    const refused = new AbortController();
    const job = this.#jobs.run({
      ...{ name, input, onProgress },
      subjects: subjects.map(({ port }) => port),
      lenders: lenders.map(({ port }) => port),
      signal: AbortSignal.any(
        [refused.signal, signal ?? [], ...sources.map(({ closing }) => closing.signal)].flat(),
      ),
    });
    for (const { jobs } of sources) jobs.add(job);
    for (const { lent } of subjects) lent.catch((error: unknown) => refused.abort(error));
    for (const { lent } of lenders) lent.catch(() => undefined); // The job does without it.
    try {
      return (await job) as JobResult<Name>;
    } catch (error) {
      throw refused.signal.aborted ? refused.signal.reason : error;
    } finally {
      for (const { jobs } of sources) jobs.delete(job);
    }
  }

  /** Resolves with why the recording is incomplete, if it is. */
  async close(id: string): Promise<Problem | undefined> {
    const withdrawn = this.#withdraw(id);
    this.#get(id);
    this.#held.delete(id);
    await withdrawn;
    if (!this.#files.serviceOf(id)) return this.live.close(id);
    await this.#files.close(id);
    return undefined;
  }

  async stop(): Promise<void> {
    for (const id of this.#held.keys()) this.#exchange.remove(id);
    await this.#jobs.stop();
    await Promise.all([this.live.stop(), this.#files.stop()]);
  }

  #hold(id: string, service: Calls<SourceService>): void {
    this.#held.set(id, { service, closing: new AbortController(), jobs: new Set() });
    this.#exchange.add(id, service);
  }

  #fileService(id: string) {
    const service = this.#files.serviceOf(id);
    if (!service) throw declined('That is no open file');
    return service;
  }

  #get(id: string): Held {
    const held = this.#held.get(id);
    if (!held) throw declined('That source has been closed');
    return held;
  }

  #lend(id: string, pinFromNs?: number): { port: MessagePort; lent: Promise<unknown> } {
    const { port1, port2 } = new MessageChannel();
    // Closing does nothing to a port that has been handed over.
    const lent = this.#get(id)
      .service.lend(id, [port1], pinFromNs)
      .finally(() => port1.close());
    return { port: port2, lent };
  }

  /** Other threads read through the source's files, which are closed with its worker. */
  async #withdraw(id: string): Promise<void> {
    const held = this.#held.get(id);
    this.#exchange.remove(id);
    if (!held) return;
    held.closing.abort();
    await Promise.allSettled(held.jobs);
  }
}
