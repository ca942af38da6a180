import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Deletion, LibraryChange, LibraryView } from '#shared/api/recordings.ts';
import { formatBytes, formatTime } from '#shared/base/format.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { outcomeOf } from '#shared/model/outcome.ts';
import { wallZero } from '#shared/model/wall-time.ts';
import { declined, ProblemError } from '#shared/base/problem.ts';
import { writeClip } from '../analysis/exports/clip.ts';
import { clampRange, ExportRun, type ExportSubject } from '../analysis/exports/export-run.ts';
import { withRecording } from '../analysis/recording.ts';
import { segmentName, segmentsWithin } from '../recording/segment-run.ts';
import type { Source } from '../recording/source.ts';
import { bytesOf, incidentQuotaFor, planDeletions, segmentBytesFor } from './budget.ts';
import { describeDeletion } from './deletion.ts';
import { startDraft } from '../system/scratch.ts';
import { RecordingFolder, type PendingClip, type Summary } from './recording-folder.ts';

const RECENT_SESSIONS = 16;
const ID = /^[\w-]+$/;
const UNWATCHED = { signal: new AbortController().signal, onProgress: () => undefined };

/** Trying again later would not help. */
export class QuotaFull extends ProblemError {}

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

/** The recordings in the studio's home. Several studios may share it, so every decision is made from the disk. */
export class Library {
  budgetBytes: number;
  readonly #home: string;
  readonly #root: string;
  readonly #onDeleted: () => void;
  /** How much may be written before the disk is looked at again. */
  #roomBytes = 0;
  #overdue: { folder: RecordingFolder; bytes: number }[] = [];

  constructor(home: string, budgetBytes: number, onDeleted: () => void) {
    this.#home = home;
    this.#root = join(home, 'recordings');
    this.budgetBytes = budgetBytes;
    this.#onDeleted = onDeleted;
  }

  get segmentBytes(): number {
    return segmentBytesFor(this.budgetBytes);
  }

  get view(): LibraryView {
    const { budgetBytes } = this;
    const entries = this.#folders
      .flatMap((folder) => folder.describe() ?? [])
      .sort((a, b) => b.startedMs - a.startedMs);
    return {
      entries,
      budgetBytes,
      unkeptBytes: bytesOf(entries.filter(({ keptAs }) => keptAs === undefined)),
      keptBytes: bytesOf(entries.filter(({ keptAs, isAutomatic }) => keptAs !== undefined && !isAutomatic)),
      incidentBytes: bytesOf(entries.filter(({ isAutomatic }) => isAutomatic)),
      incidentQuotaBytes: incidentQuotaFor(budgetBytes),
    };
  }

  folder(id: string): RecordingFolder {
    if (!ID.test(id)) throw declined('There is no such recording');
    return new RecordingFolder(join(this.#root, id));
  }

  /** The recording that a segment belongs to, if it is one of the library's. */
  folderOf(segmentPath: string | undefined): RecordingFolder | undefined {
    if (segmentPath === undefined || !existsSync(segmentPath) || !existsSync(this.#root)) return undefined;
    const folder = dirname(realpathSync(segmentPath));
    return dirname(folder) === realpathSync(this.#root) ? new RecordingFolder(folder) : undefined;
  }

  keep(id: string, name: string): void {
    const folder = this.folder(id);
    if (folder.segments.length === 0) throw declined('That recording is no longer in the library');
    folder.keep({ name });
  }

  unkeep(id: string): void {
    this.folder(id).unkeep();
    this.enforceBudget();
  }

  delete(id: string): void {
    const folder = this.folder(id);
    const { isBeingWritten, pinnedFromNs } = folder.survey();
    if (isBeingWritten)
      throw declined('That recording is still being made', { advice: 'Close its world first.' });
    if (pinnedFromNs < Infinity)
      throw declined('That recording is open', { advice: 'Close it first, in every studio that shows it.' });
    folder.delete();
  }

  /** What a change would delete at once. */
  preview(change: LibraryChange): Promise<Deletion> {
    if (change.kind === 'delete') {
      const folder = this.folder(change.recordingId);
      const segments = folder.segments.map((segment) => ({ ...segment, folder, untilNs: Infinity }));
      return describeDeletion(this.#home, segments);
    }
    const plan =
      change.kind === 'budget'
        ? planDeletions(this.#unkept, change.bytes)
        : planDeletions([...this.#unkept, this.folder(change.recordingId)], this.budgetBytes);
    return describeDeletion(this.#home, plan.deletions);
  }

  /** Call it before each write to a recording. Nothing is deleted unless that write would pass the budget. */
  makeRoom(folder: RecordingFolder, bytes: number): void {
    this.#roomBytes -= bytes;
    if (this.#roomBytes < 0) this.enforceBudget(folder.isKept ? 0 : bytes);
  }

  enforceBudget(incomingBytes = 0): void {
    const { deletions, overdue, roomBytes } = planDeletions(this.#unkept, this.budgetBytes - incomingBytes);
    // Other studios take room too. With nothing left to delete, looking again at each write would gain nothing.
    this.#roomBytes = roomBytes < 0 ? this.segmentBytes / 4 : Math.min(roomBytes, this.segmentBytes);
    this.#overdue = overdue;
    for (const { path, folder, untilNs } of deletions) {
      if (untilNs === Infinity) folder.delete();
      else rmSync(path, { force: true });
    }
    if (deletions.length > 0) this.#onDeleted();
  }

  /** How much of a recording the budget would have taken by now, were it not shielded. */
  overdueBytes({ id }: RecordingFolder): number {
    return bytesOf(this.#overdue.filter(({ folder }) => folder.id === id));
  }

  /** Copies a range into a kept recording of its own. It is listed only once it is whole. */
  async keepRange(subject: ExportSubject, { fromNs, toNs, ...kept }: PendingClip): Promise<void> {
    const { source } = subject;
    if (fromNs < source.fromNs)
      throw declined('The start of that range is no longer held', {
        detail: `The recording now begins at ${formatTime(source.fromNs)}.`,
        advice: 'Choose a range from there on.',
      });
    if (kept.isAutomatic) this.#requireQuota();
    const range = { fromNs: Math.ceil(fromNs), toNs: Math.min(source.endNs, toNs) };
    const target = this.folder(randomUUID()).path;
    const draft = await startDraft(this.#home, target);
    try {
      const folder = new RecordingFolder(draft.path);
      folder.keep(kept);
      folder.writeSummary(summarize(source, range));
      const path = join(folder.path, segmentName(range.fromNs));
      await writeClip(new ExportRun(subject, { range: clampRange(subject, range), ...UNWATCHED }), path);
      renameSync(draft.path, target);
    } finally {
      await draft.discard();
    }
  }

  /** Tidies up after studios that died, and keeps the ranges that they meant to keep. */
  async recover(): Promise<void> {
    for (const folder of this.#folders) folder.sweep();
    for (const folder of this.#folders) {
      const { summary, segments, isBeingWritten } = folder.survey();
      if (!summary?.holds.length || isBeingWritten) continue;
      for (const [done, clip] of summary.holds.entries()) {
        if (segmentsWithin(segments, clip).length > 0) await this.#keepFromDisk(folder, clip);
        folder.writeSummary({ ...summary, holds: summary.holds.slice(done + 1) });
      }
    }
  }

  get #folders(): RecordingFolder[] {
    const entries = existsSync(this.#root) ? readdirSync(this.#root, { withFileTypes: true }) : [];
    return entries
      .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'))
      .map(({ name }) => new RecordingFolder(join(this.#root, name)));
  }

  get #unkept(): RecordingFolder[] {
    return this.#folders.filter(({ isKept }) => !isKept);
  }

  #requireQuota(): void {
    const { incidentBytes, incidentQuotaBytes } = this.view;
    if (incidentBytes >= incidentQuotaBytes)
      throw new QuotaFull({
        kind: 'invalid-input',
        title: 'An incident was not kept by itself',
        detail: `Those kept so far fill their quota of ${formatBytes(incidentQuotaBytes)}`,
        advice:
          'It is still in the session’s recording, where you can keep it. To make room, delete or keep earlier incidents in the library.',
      });
  }

  #keepFromDisk({ path }: RecordingFolder, clip: PendingClip): Promise<void> {
    return withRecording(path, { within: clip, samplesPayloads: true }, async (recording) => {
      const { source } = recording;
      const fromNs = Math.max(clip.fromNs, source.fromNs);
      // The studio may have died before any of it reached the disk.
      if (fromNs <= source.endNs) await this.keepRange(recording.subject(), { ...clip, fromNs });
    }).catch((error: unknown) => {
      if (!(error instanceof QuotaFull)) throw error;
    });
  }
}
