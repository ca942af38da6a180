import { statSync } from 'node:fs';
import { ProblemError } from '#shared/problem.ts';
import { readBatch } from '../store/batch.ts';
import type { Destination } from '../store/segment-run.ts';
import { Source } from '../store/source.ts';
import { FAULTLESS, type FileReading, type ReadOptions } from './file-reading.ts';
import { LogConverter, type LogPlace, type LogProgress, type StoreBatch } from './log-converter.ts';
import { startLogThread } from './log-thread.ts';

/** A smaller log is read before a thread would have started. */
const LEAST_BYTES_FOR_A_THREAD = 8 * 1024 * 1024;

/** Throws if the log has become shorter. */
export function hasGrownPast(path: string, readBytes: number): boolean {
  const { size } = statSync(path);
  if (size >= readBytes) return size > readBytes;
  throw new ProblemError({
    kind: 'invalid-input',
    title: 'The log was shortened or replaced while it was open',
    advice: 'What was read before is still shown. Open it again to see what it holds now.',
  });
}

/** A log, converted into a recording at `destination` so that it is queried like any other. */
export class LogFile implements FileReading {
  readonly source: Source;
  readonly paths: [string];
  readonly #isGzipped: boolean;
  readonly #converter: Pick<LogConverter, 'read'> & { close?(): void };
  #progress: LogProgress = { readBytes: 0, format: undefined, fingerprint: '', integrity: FAULTLESS };
  #options: ReadOptions | undefined;
  #totalBytes: number;

  constructor(place: LogPlace, destination: Destination, logWorker: URL | undefined) {
    this.paths = [place.path];
    this.#isGzipped = place.isGzipped;
    this.#totalBytes = statSync(place.path).size;
    this.source = new Source({ id: '', epochNs: 0n, fromNs: 0 }, destination);
    const store: StoreBatch = (progress, batch) => Promise.resolve().then(() => this.#store(progress, batch));
    this.#converter =
      logWorker && this.#totalBytes >= LEAST_BYTES_FOR_A_THREAD
        ? startLogThread(logWorker, place, store)
        : new LogConverter(place, store);
  }

  /** Traces of different runs begin with the same line, and differ in their sessions. */
  get evidenceId(): string {
    return `${this.#progress.fingerprint}/${this.source.fold.sessions.upTo(Infinity)[0]?.id ?? ''}`;
  }

  get status(): FileReading['status'] {
    const { integrity, format, readBytes } = this.#progress;
    return { ...integrity, format, readBytes, totalBytes: Math.max(this.#totalBytes, readBytes) };
  }

  readonly hasGrown = () => !this.#isGzipped && hasGrownPast(this.paths[0], this.#progress.readBytes);

  async read(options: ReadOptions): Promise<void> {
    this.#options = options;
    this.#totalBytes = statSync(this.paths[0]).size;
    let mayGoOn = false;
    try {
      await this.#converter.read(options.isFinal);
      mayGoOn = !options.isFinal && !this.#isGzipped;
    } finally {
      if (!mayGoOn) this.#converter.close?.();
    }
  }

  close(): void {
    this.#converter.close?.();
    this.source.store.close();
  }

  #store(progress: LogProgress, batch: Uint8Array<ArrayBuffer>) {
    const { source } = this;
    this.#options?.signal.throwIfAborted();
    readBatch(batch, (record) => source.append(record));
    this.#progress = progress;
    this.#options?.onProgress();
    const { problem } = source.store;
    if (problem) throw new ProblemError({ ...problem, title: 'There is no room to index this log' });
    return { batch };
  }
}
