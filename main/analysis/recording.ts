// The one way to open a recording or a log: for the window, the commands, the MCP bridge and the library.
import { setTimeout } from 'node:timers/promises';
import { type Problem, toProblem } from '#shared/base/problem.ts';
import { PRODUCT } from '#shared/base/product.ts';
import { isUrl } from '#shared/base/remote-address.ts';
import type { FileStatus } from '#shared/data/file-status.ts';
import type { Marker } from '#shared/data/marker.ts';
import { type OpenedFile, openFile, type OpenOptions } from '../sources/file/open-file.ts';
import type { Source } from '../recording/source.ts';
import { SourceQueries } from './queries/source-queries.ts';
import type { ExportSubject } from './exports/export-run.ts';
import { isLarge } from '../recording/index-cache.ts';
import { saveToCache } from '../sources/file/indexed-file.ts';
import { isPrivateAddress, nameOf, resolveAddress, shownAddress } from '../system/file-address.ts';

const POLL_MS = 250;
/** A recording is only watched for a change. */
const WATCH_MS = 1000;

/** The default reason takes longer to make than a small file does to close. */
const STOPPED = new DOMException('The reading was stopped', 'AbortError');

type Verdict = 'cached' | 'sound' | 'unsound';

export interface RecordingOptions extends OpenOptions {
  /** Called often while it is read. */
  onProgress?: (recording: Recording) => void;
  /** With this, the file is watched once it has been read, and what is added to a log is read too. */
  follow?: {
    /** Called each time that its end is reached, and when the reading fails or is stopped. */
    onSettled(): void;
    /** It was opened from tables that no longer hold, or have better ones by now, so it has to be opened again. */
    onOutgrown(options: { usesTables: boolean }): Promise<void>;
    /** Runs `verifyTables` on it, in the background. */
    verify?(signal: AbortSignal): Promise<Verdict>;
  };
}

/** A file, or a folder of segments, that is being read or has been. It can be queried meanwhile. */
export class Recording {
  /** Of a URL, only what may be shown. */
  readonly path: string;
  readonly source: Source;
  readonly queries: SourceQueries;
  /** Resolves when its end is first reached. Rejects if the reading fails or is stopped before that. */
  readonly read: Promise<void>;
  /** Resolves when there is no more to do for it: it has been read and indexed, or is no longer followed. */
  readonly ended: Promise<void>;
  /** Set once the tables that it was opened from have turned out to be wrong. */
  hasFaultyTables = false;
  readonly #address: string;
  readonly #isPrivate: true | undefined;
  readonly #file: OpenedFile;
  readonly #options: RecordingOptions;
  readonly #stopping = new AbortController();
  readonly #signal: AbortSignal;
  #phase: FileStatus['phase'] = 'reading';
  #problem: Problem | undefined;

  /** Starts reading. Rejects if the file plainly cannot be read. */
  static async open(pathOrUrl: string, options: RecordingOptions = {}): Promise<Recording> {
    const address = isUrl(pathOrUrl) ? resolveAddress(pathOrUrl) : pathOrUrl;
    return new Recording(address, await openFile(address, options), options);
  }

  private constructor(address: string, file: OpenedFile, options: RecordingOptions) {
    [this.path, this.#file, this.#options] = [shownAddress(address), file, options];
    this.#address = address;
    this.#isPrivate = isPrivateAddress(address) || undefined;
    this.source = this.#file.source;
    this.source.pages.onFault = () => (this.hasFaultyTables = true);
    this.queries = new SourceQueries(this.source);
    this.#signal = AbortSignal.any([this.#stopping.signal, options.signal ?? []].flat());
    // No callback comes before the caller has the recording.
    this.read = setTimeout(0).then(() => this.#readToEnd('read'));
    this.ended = this.read.then(() => this.#follow()).catch((error: unknown) => this.#end(error));
  }

  /** What markers are filed under. It is settled once there is a session, or the reading has ended. */
  get evidenceId(): string {
    return this.#file.evidenceId;
  }

  /** Whether it is shown from tables, so that not all of its records have been read. */
  get isFromTables(): boolean {
    return this.#file.isFixed === true;
  }

  /** The files that it reads. */
  get paths(): string[] {
    return this.#file.paths;
  }

  get phase(): FileStatus['phase'] {
    return this.#phase;
  }

  get status(): FileStatus {
    const [path, phase, { status }] = [this.path, this.#phase, this.#file];
    const isComplete = status.isComplete && (phase === 'read' || phase === 'following');
    return {
      ...status,
      isComplete,
      path,
      name: nameOf(path),
      isPrivate: this.#isPrivate,
      phase,
      problem: this.#problem,
    };
  }

  /** What an export or an excerpt is made from. */
  subject(markers: Marker[] = []): ExportSubject {
    const { source, evidenceId, paths, status } = this;
    const unverifiedAddress = this.#file.isUnverified ? this.#address : undefined;
    return { source, evidenceId, paths, unverifiedAddress, markers, file: status };
  }

  /** What has been read stays. */
  stop(): Promise<void> {
    this.#stopping.abort(STOPPED);
    return this.ended;
  }

  async close(): Promise<void> {
    await this.stop();
    this.#file.close();
    await this.#file.index?.close();
  }

  async #readToEnd(phase: FileStatus['phase']): Promise<void> {
    const { follow, onProgress } = this.#options;
    await this.#file.read({ signal: this.#signal, isFinal: !follow, onProgress: () => onProgress?.(this) });
    this.#phase = phase;
    follow?.onSettled();
  }

  async #follow(): Promise<void> {
    const [{ follow }, { isFollowed, isFixed, isUnverified }, signal] = [
      this.#options,
      this.#file,
      this.#signal,
    ];
    await this.#saveIndex(signal);
    if (!follow) return;
    let verdict: Verdict | undefined;
    if (isUnverified)
      void follow
        .verify?.(signal)
        .then((found) => (verdict = found))
        .catch(() => undefined); // The tables then stay in use, and each chunk is still checked as it is read.
    let losses = this.#file.status.losses.length;
    for (;;) {
      await setTimeout(isFollowed || isUnverified ? POLL_MS : WATCH_MS, undefined, { signal, ref: false });
      const grown = await Promise.all(this.source.files.map((file) => file.requireUnchanged()));
      signal.throwIfAborted();
      // Damage to another program's file is found as it is looked at.
      if (this.source.foreign && losses !== (losses = this.#file.status.losses.length)) follow.onSettled();
      const hasGrown = isFollowed && grown.includes(true);
      const isWrong = verdict === 'unsound' || this.hasFaultyTables;
      if (isFixed && (hasGrown || isWrong || verdict === 'cached')) {
        await follow.onOutgrown({ usesTables: !isWrong });
        return;
      }
      if (hasGrown) await this.#readToEnd('following');
    }
  }

  #end(error: unknown): void {
    if (!this.#signal.aborted) [this.#phase, this.#problem] = ['failed', toProblem(error)];
    else this.#phase = this.#phase === 'reading' ? 'stopped' : 'read';
    this.#options.follow?.onSettled();
  }

  /** It waits, so that the window's first queries go first. Summaries that it has no time for are finished by a plot. */
  async #saveIndex(signal: AbortSignal): Promise<void> {
    const [{ index, source, status, isInDoubt }, { indexes }] = [this.#file, this.#options];
    if (!index || isInDoubt || !isLarge(status.totalBytes, source.store.recordCount, indexes?.options))
      return;
    await setTimeout(POLL_MS, undefined, { signal }).catch(() => undefined);
    await source.summarize(() => !signal.aborted);
    await saveToCache(this.#file, index);
  }
}

/** Reads a file to its end and lends it to `use`. If it fails on the file's tables, it is run again without them. */
export async function withRecording<Result>(
  path: string,
  options: Omit<RecordingOptions, 'follow'>,
  use: (recording: Recording) => Result | Promise<Result>,
): Promise<Result> {
  const recording = await Recording.open(path, options);
  try {
    await recording.read;
    return await use(recording);
  } catch (error) {
    if (!recording.hasFaultyTables || !options.usesTables) throw error;
  } finally {
    await recording.close();
  }
  return withRecording(path, { ...options, usesTables: false }, use);
}

/** Reads all of a file that was opened from tables, and caches the tables that this makes. */
export const verifyTables = (path: string, options: Omit<OpenOptions, 'usesTables'>): Promise<Verdict> =>
  withRecording(path, options, async ({ ended, status, paths }) => {
    await ended;
    const checkedBy = options.indexes?.entryFor(paths)?.load(({ pages, description }) => {
      pages.bytes.close();
      return description.checkedBy;
    });
    if (checkedBy === PRODUCT.version) return 'cached';
    return status.isDamaged || status.notes.length > 0 ? 'unsound' : 'sound';
  });
