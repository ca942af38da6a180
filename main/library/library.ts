import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { LibraryView, TimeRange } from '#shared/api/recordings.ts';
import { outcomeOf } from '#shared/model/outcome.ts';
import { wallZero } from '#shared/model/wall-time.ts';
import { ProblemError } from '#shared/problem.ts';
import type { ExportSubject } from '../exports/export-run.ts';
import { exportSource } from '../exports/export-source.ts';
import { RecordingFile } from '../formats/recording-file.ts';
import { segmentName } from '../store/segment-run.ts';
import type { Source } from '../store/source.ts';
import { enforceBudget, segmentBytesFor } from './budget.ts';
import { Shelf, type Hold, type Summary } from './shelf.ts';

const RECENT_SESSIONS = 16;
const NEVER = new AbortController().signal;

export function summarize({ fold, store }: Source, range: TimeRange): Summary {
  const held = fold.sessions
    .upTo(range.toNs, RECENT_SESSIONS)
    .flatMap(({ changes }) => changes)
    .findLast(({ facts }) => facts.embodiments.length > 0)?.facts;
  return {
    world: fold.manifests.at(range.toNs)?.manifest.world.name,
    holder: held && { agent: held.agent, embodiments: held.embodiments },
    epochMs: wallZero(fold, store.header.epochNs)?.zeroMs ?? 0,
    toNs: range.toNs,
    outcome: outcomeOf(fold, range),
    holds: [],
  };
}

/** The recordings in the studio's home. Several studios may share it, so it holds nothing in memory. */
export class Library {
  budgetBytes: number;
  readonly #folder: string;

  constructor(folder: string, budgetBytes: number) {
    this.#folder = folder;
    this.budgetBytes = budgetBytes;
  }

  get segmentBytes(): number {
    return segmentBytesFor(this.budgetBytes);
  }

  get view(): LibraryView {
    const entries = this.#shelves
      .flatMap((shelf) => shelf.describe() ?? [])
      .sort((a, b) => b.startedMs - a.startedMs);
    const bytesOf = (isKept: boolean) =>
      entries.reduce((sum, { keptAs, bytes }) => sum + ((keptAs !== undefined) === isKept ? bytes : 0), 0);
    return { entries, budgetBytes: this.budgetBytes, unkeptBytes: bytesOf(false), keptBytes: bytesOf(true) };
  }

  shelf(id: string): Shelf {
    if (!/^[\w-]+$/.test(id))
      throw new ProblemError({ kind: 'invalid-input', title: 'There is no such recording' });
    return new Shelf(join(this.#folder, id));
  }

  delete(id: string): void {
    const shelf = this.shelf(id);
    if (shelf.isBeingWritten)
      throw new ProblemError({
        kind: 'invalid-input',
        title: 'That recording is still being made',
        advice: 'Close its world first.',
      });
    shelf.delete();
  }

  enforceBudget(): void {
    enforceBudget(this.#shelves, this.budgetBytes);
  }

  /** Copies a range into a kept recording of its own. */
  async keepRange(subject: ExportSubject, { name, ...asked }: Hold): Promise<void> {
    const { source } = subject;
    const range = {
      fromNs: Math.max(source.fromNs, Math.ceil(asked.fromNs)),
      toNs: Math.min(source.endNs, asked.toNs),
    };
    const shelf = this.shelf(randomUUID());
    try {
      shelf.keepAs(name);
      shelf.writeSummary(summarize(source, range));
      const path = join(shelf.folder, segmentName(range.fromNs));
      await exportSource(subject, { format: 'mcap', path, range }, NEVER, () => undefined);
    } catch (error) {
      shelf.delete();
      throw error;
    }
  }

  /** Keeps the ranges that a studio meant to keep when it died. */
  async settleHolds(): Promise<void> {
    for (const shelf of this.#shelves) {
      const { summary, segments } = shelf;
      if (!summary?.holds.length || shelf.isBeingWritten) continue;
      for (const hold of summary.holds) {
        const [first, ...others] = segments
          .filter(
            ({ fromNs }, index) =>
              fromNs <= hold.toNs && (segments[index + 1]?.fromNs ?? Infinity) > hold.fromNs,
          )
          .map(({ path }) => path);
        if (first !== undefined) await this.#keepFromFiles([first, ...others], hold);
      }
      shelf.writeSummary({ ...summary, holds: [] });
    }
  }

  get #shelves(): Shelf[] {
    const entries = existsSync(this.#folder) ? readdirSync(this.#folder, { withFileTypes: true }) : [];
    return entries
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => new Shelf(join(this.#folder, name)));
  }

  async #keepFromFiles(paths: [string, ...string[]], hold: Hold): Promise<void> {
    const file = new RecordingFile(paths);
    const { source, evidenceId } = file;
    try {
      await file.read({ signal: NEVER, isFinal: true, onProgress: () => undefined });
      await this.keepRange({ source, evidenceId, paths, markers: [] }, hold);
    } finally {
      source.store.close();
    }
  }
}
