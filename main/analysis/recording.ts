import { basename } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import type { FileStatus } from '#shared/api/recordings.ts';
import { describeOverlap } from '#shared/model/integrity-words.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { startTimeSlice } from '../system/time-slice.ts';
import type { OpenedFile } from '../sources/file/open-file.ts';

const REPORT_INTERVAL_MS = 150;
const POLL_MS = 250;
/** A recording is only watched for a change. */
const WATCH_MS = 1000;

/** Reads a file to its end, and then whatever is added to it, until it is stopped. */
export class FileFollower {
  readonly #path: string;
  readonly #reading: OpenedFile;
  readonly #onChange: () => void;
  readonly #onOutgrown: () => void;
  readonly #stopping = new AbortController();
  readonly #ended: Promise<void>;
  #phase: FileStatus['phase'] = 'reading';
  #problem: Problem | undefined;
  #reportedMs = 0;

  constructor(path: string, reading: OpenedFile, onChange: () => void, onOutgrown: () => void) {
    [this.#path, this.#reading, this.#onChange, this.#onOutgrown] = [path, reading, onChange, onOutgrown];
    this.#ended = this.#follow();
  }

  get status(): FileStatus {
    const [path, phase] = [this.#path, this.#phase];
    const { status, source } = this.#reading;
    const notes = [...status.notes, ...describeOverlap(source.fold.sessions.upTo(Infinity))];
    const isComplete = status.isComplete && (phase === 'read' || phase === 'following');
    return { ...status, isComplete, notes, path, name: basename(path), phase, problem: this.#problem };
  }

  /** What has been read stays. */
  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#ended;
  }

  async #follow(): Promise<void> {
    const { signal } = this.#stopping;
    const read = async (phase: FileStatus['phase']) => {
      await this.#reading.read({ signal, isFinal: false, onProgress: () => this.#reportSometimes() });
      this.#phase = phase;
      this.#onChange();
    };
    try {
      await setTimeout(0);
      await read('read');
      await this.#saveIndex(signal);
      const { isFollowed, source } = this.#reading;
      for (;;) {
        await setTimeout(isFollowed ? POLL_MS : WATCH_MS, undefined, { signal, ref: false });
        const grown = await Promise.all(source.files.map((file) => file.requireUnchanged()));
        signal.throwIfAborted();
        if (!isFollowed || !grown.includes(true)) continue;
        if (this.#reading.isFixed) {
          this.#onOutgrown();
          return;
        }
        await read('following');
      }
    } catch (error) {
      if (!signal.aborted) [this.#phase, this.#problem] = ['failed', toProblem(error)];
      else this.#phase = this.#phase === 'reading' ? 'stopped' : 'read';
      this.#onChange();
    }
  }

  /** The window's first questions go before this. Summaries that it has no time for are finished by a plot. */
  async #saveIndex(signal: AbortSignal): Promise<void> {
    const { index, source, paths, status, evidenceId, copied, isInDoubt } = this.#reading;
    if (!index || isInDoubt) return;
    await setTimeout(POLL_MS, undefined, { signal }).catch(() => undefined);
    while (!signal.aborted && !source.summaries.catchUp(source, startTimeSlice())) await setImmediate();
    const saved = source.save();
    if (saved?.startsNs.length === paths.length)
      await index.save({ source: saved, status, evidenceId, copied });
  }

  #reportSometimes(): void {
    if (performance.now() - this.#reportedMs < REPORT_INTERVAL_MS) return;
    this.#reportedMs = performance.now();
    this.#onChange();
  }
}
