import { statSync } from 'node:fs';
import { formatCount } from '#shared/base/format.ts';
import { isLineFault } from '#shared/model/losses.ts';
import { ProblemError } from '#shared/base/problem.ts';
import { readBatch } from '../../recording/batch.ts';
import { DiskFile, type SourceFile } from '../../recording/disk-file.ts';
import { RemoteFile } from '../../recording/remote/remote-file.ts';
import type { Destination } from '../../recording/segment-run.ts';
import { Source } from '../../recording/source.ts';
import { FAULTLESS, completenessOf, type FileReading, type ReadOptions } from './file-reading.ts';
import { LogConverter, type LogPlace, type LogProgress, type StoreBatch } from '../log/log-converter.ts';
import { startLogThread } from '../log/log-thread.ts';

/** A smaller log is read before a thread would have started. */
const LEAST_BYTES_FOR_A_THREAD = 8 * 1024 * 1024;

/** A world logs every session to its close, so a log that lacks one has lost its end, even at a line's end. */
function missingCloses({ fold: { log, sessions, exchanges } }: Source): string[] {
  if (!log || log.format === 'trace') return [];
  if (log.timeNs > (sessions.at()?.facts.openedNs ?? -1))
    return ['The log ends before its session has opened.'];
  const open = sessions.openCount;
  if (open > 0)
    return [`The log ends before the close of ${open > 1 ? formatCount(open, 'session') : 'its session'}.`];
  return exchanges.isAwaiting('session.close') ? ['The log ends before the answer to session.close.'] : [];
}

/** A log, converted into a recording at `destination` so that it is queried like any other. */
export class LogFile implements FileReading {
  readonly source: Source;
  readonly paths: [string];
  readonly isFollowed: boolean;
  readonly #file: SourceFile;
  readonly #converter: Pick<LogConverter, 'read'> & { close?(): void };
  #progress: LogProgress = {
    readBytes: 0,
    sha256: '',
    tail: new Uint8Array(),
    format: undefined,
    fingerprint: '',
    verdict: { ...FAULTLESS, cuts: [] },
  };
  #options: ReadOptions | undefined;
  #totalBytes: number;

  constructor(place: LogPlace, destination: Destination, scratchFolder: string, logWorker: URL | undefined) {
    this.paths = [place.path];
    this.isFollowed = !place.isGzipped && !place.remote;
    this.#file = place.remote ? new RemoteFile({ version: place.remote }) : new DiskFile(place.path);
    this.#totalBytes = this.#file.bytes;
    this.source = new Source({ id: '', epochNs: 0n, fromNs: 0 }, destination, {
      files: [this.#file],
      scratchFolder,
    });
    const store: StoreBatch = (progress, batch) => Promise.resolve().then(() => this.#store(progress, batch));
    this.#converter =
      logWorker && this.#totalBytes >= LEAST_BYTES_FOR_A_THREAD
        ? startLogThread(logWorker, place, store)
        : new LogConverter(place, store);
  }

  /** Traces of different runs begin with the same line, and differ in their sessions. */
  get evidenceId(): string {
    return `${this.#progress.fingerprint}/${this.source.fold.sessions.get(0)?.id ?? ''}`;
  }

  get status(): FileReading['status'] {
    const { format, readBytes } = this.#progress;
    const { cuts, ...verdict } = this.#progress.verdict;
    const wholeness = completenessOf(this.source.fold.losses, ({ kind }) => !isLineFault(kind));
    return { ...verdict, ...wholeness, format, readBytes, totalBytes: Math.max(this.#totalBytes, readBytes) };
  }

  get copied(): FileReading['copied'] {
    const { readBytes, sha256, tail } = this.#progress;
    return { readBytes, sha256, tail };
  }

  async read(options: ReadOptions): Promise<void> {
    this.#options = options;
    if (this.#file instanceof DiskFile) this.#totalBytes = statSync(this.paths[0]).size;
    let mayGoOn = false;
    try {
      await this.#converter.read();
      const { source } = this;
      const { cuts } = this.#progress.verdict;
      source.fold.reachEnd(source.endNs, cuts.length > 0 ? cuts : missingCloses(source));
      mayGoOn = !options.isFinal && this.isFollowed;
    } finally {
      if (!mayGoOn) this.#converter.close?.();
    }
  }

  close(): void {
    this.#converter.close?.();
    this.source.close();
  }

  #store(progress: LogProgress, batch: Uint8Array<ArrayBuffer>) {
    const { source } = this;
    this.#options?.signal.throwIfAborted();
    readBatch(batch, (record) => source.append(record));
    this.#progress = progress;
    this.#file.noteCopied(progress.readBytes, progress.sha256, progress.tail);
    this.#options?.onProgress();
    const { problem } = source.store;
    if (problem) throw new ProblemError({ ...problem, title: 'There is no room to index this log' });
    return { batch };
  }
}
