import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { startTimeSlice } from '../system/time-slice.ts';
import { RecordingFolder, type Survey } from './recording-folder.ts';

/** The library shares its thread with live recording, which waits for it no longer than this at a time. */
export const LIBRARY_SLICE_MS = 2;
/** Some file systems keep times to two seconds, so a folder that changed since then may change again unseen. */
const COARSEST_TIME_MS = 2000;

/** Whether it can change without anybody keeping it, deleting it or opening it. */
const isActive = ({ isBeingWritten, pinnedFromNs, summary, segments }: Survey) =>
  isBeingWritten || pinnedFromNs < Infinity || segments.length === 0 || (summary?.holds.length ?? 0) > 0;

/** What the library's folders held when they were last read, so that a decision need not read them all again. */
export class Ledger {
  readonly #root: string;
  /** Its content changes whenever a studio keeps a recording or stops keeping one, which no listing shows. */
  readonly #revisionPath: string;
  readonly #known = new Map<string, { survey: Survey; changedMs: number | undefined }>();
  #revision = '';

  constructor(root: string) {
    this.#root = root;
    this.#revisionPath = `${root}.revision`;
  }

  /** Checks every folder, a slice at a time, and reads those that have changed. */
  async update(): Promise<void> {
    const revision = this.#readRevision();
    let hasTime = startTimeSlice(LIBRARY_SLICE_MS);
    for (const id of this.#list()) {
      this.#readIfChanged(id);
      if (hasTime()) continue;
      await setImmediate();
      hasTime = startTimeSlice(LIBRARY_SLICE_MS);
    }
    this.#revision = revision;
  }

  /** Every recording. Only those that are new or in use are read for it, so it is quick after an `update`. */
  current(): Survey[] {
    const revision = this.#readRevision();
    const isRevised = revision !== this.#revision;
    this.#revision = revision;
    return this.#list().map((id) => {
      const known = this.#known.get(id)?.survey;
      return known && !isRevised && !isActive(known) ? known : this.#readIfChanged(id);
    });
  }

  /** Reads a folder again. Returns whether it is as the survey has it. */
  confirm(survey: Survey): boolean {
    return isDeepStrictEqual(this.#read(survey.folder.id), survey);
  }

  /** Call it after changing a folder. */
  forget(id: string): void {
    this.#known.delete(id);
  }

  /** Tells every studio on this home that a recording has joined the budget or left it. */
  revise(): void {
    writeFileSync(this.#revisionPath, randomUUID());
  }

  #readRevision(): string {
    return existsSync(this.#revisionPath) ? readFileSync(this.#revisionPath, 'utf8') : '';
  }

  #list(): string[] {
    const entries = existsSync(this.#root) ? readdirSync(this.#root, { withFileTypes: true }) : [];
    const ids = new Set<string>();
    for (const entry of entries) if (entry.isDirectory() && !entry.name.startsWith('.')) ids.add(entry.name);
    for (const id of this.#known.keys()) if (!ids.has(id)) this.#known.delete(id);
    return [...ids];
  }

  #changedMs(id: string): number {
    return statSync(join(this.#root, id), { throwIfNoEntry: false })?.ctimeMs ?? Infinity;
  }

  #readIfChanged(id: string): Survey {
    const known = this.#known.get(id);
    const isSame = known && !isActive(known.survey) && known.changedMs === this.#changedMs(id);
    return isSame ? known.survey : this.#read(id);
  }

  #read(id: string): Survey {
    const changedMs = this.#changedMs(id);
    const isSettled = Date.now() - changedMs > COARSEST_TIME_MS;
    const survey = new RecordingFolder(join(this.#root, id)).survey();
    this.#known.set(id, { survey, changedMs: isSettled ? changedMs : undefined });
    return survey;
  }
}
