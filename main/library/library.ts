import { existsSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Deletion, LibraryChange, LibraryView } from '#shared/api/recordings.ts';
import { formatBytes } from '#shared/base/format.ts';
import { declined, ProblemError } from '#shared/base/problem.ts';
import type { ExportSubject } from '../analysis/exports/export-run.ts';
import { segmentsWithin } from '../recording/segment-run.ts';
import { startTimeSlice } from '../system/time-slice.ts';
import { bytesOf, incidentQuotaFor, planDeletions, segmentBytesFor } from './budget.ts';
import { describeDeletion } from './deletion.ts';
import { Ledger, LIBRARY_SLICE_MS } from './ledger.ts';
import { entryOf, needsSweep, RecordingFolder, type PendingClip, type Survey } from './recording-folder.ts';

/** While recording, every folder is checked this often, for changes that no studio made. */
const UPDATE_INTERVAL_MS = 60_000;
const ID = /^[\w-]+$/;

/** Trying again later would not help. */
export class QuotaFull extends ProblemError {}

/** Copies ranges into kept recordings, on another thread. */
export interface RangeCopier {
  fromSource(subject: ExportSubject, clip: PendingClip): Promise<void>;
  fromDisk(path: string, clip: PendingClip): Promise<void>;
}

/** The recordings in the studio's home. Several studios may share it, so nothing is deleted without a look at the disk. */
export class Library {
  budgetBytes: number;
  readonly #home: string;
  readonly #root: string;
  readonly #onDeleted: () => void;
  readonly #ledger: Ledger;
  readonly #copier: RangeCopier;
  #incidentsCopied: Promise<unknown> = Promise.resolve();
  #updatedMs = performance.now();
  /** How many runs of `tidy` are under way. */
  #tidying = 0;
  /** How much may be written before the disk is looked at again. */
  #roomBytes = 0;
  #overdue: { folder: RecordingFolder; bytes: number }[] = [];

  constructor(home: string, budgetBytes: number, onDeleted: () => void, copier: RangeCopier) {
    this.#home = home;
    this.#root = join(home, 'recordings');
    this.#ledger = new Ledger(this.#root);
    this.budgetBytes = budgetBytes;
    this.#onDeleted = onDeleted;
    this.#copier = copier;
  }

  get segmentBytes(): number {
    return segmentBytesFor(this.budgetBytes);
  }

  async list(): Promise<LibraryView> {
    await this.#ledger.update();
    return this.view;
  }

  /** It blocks while it reads the folders that have not been read before; `list` does not. */
  get view(): LibraryView {
    const { budgetBytes } = this;
    const entries = this.#ledger
      .current()
      .flatMap((survey) => entryOf(survey) ?? [])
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
    this.#ledger.revise();
  }

  unkeep(id: string): Promise<void> {
    this.folder(id).unkeep();
    this.#ledger.revise();
    return this.tidy();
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
  async preview(change: LibraryChange): Promise<Deletion> {
    if (change.kind === 'delete') {
      const folder = this.folder(change.recordingId);
      const segments = folder.segments.map((segment) => ({ ...segment, folder, untilNs: Infinity }));
      return describeDeletion(this.#home, segments);
    }
    await this.#ledger.update();
    const plan =
      change.kind === 'budget'
        ? planDeletions(this.#unkept, change.bytes)
        : planDeletions([...this.#unkept, this.folder(change.recordingId).survey()], this.budgetBytes);
    return describeDeletion(this.#home, plan.deletions);
  }

  /**
   * Call it before each write to a recording. Nothing is deleted unless that write would pass the budget. While the
   * library is being tidied a write does not wait for that, unless a segment's worth has been written meanwhile.
   */
  makeRoom(folder: RecordingFolder, bytes: number): void {
    this.#roomBytes -= bytes;
    if (this.#roomBytes >= (this.#tidying > 0 ? -this.segmentBytes : 0)) return;
    this.#enforceBudget(folder.isKept ? 0 : bytes);
    if (performance.now() - this.#updatedMs < UPDATE_INTERVAL_MS) return;
    this.#updatedMs = performance.now();
    // A disk that cannot be read fails the recording too, which is reported.
    this.#ledger.update().catch(() => undefined);
  }

  /** Removes what dead studios left and brings the library within its budget, a slice at a time. */
  async tidy(): Promise<void> {
    this.#tidying += 1;
    try {
      await this.#ledger.update();
      for (const { folder } of this.#ledger.current().filter(needsSweep)) {
        folder.sweep();
        await setImmediate();
      }
      while (!this.#enforceBudget(0, LIBRARY_SLICE_MS)) await setImmediate();
    } finally {
      this.#tidying -= 1;
    }
  }

  /** How much of a recording the budget would have taken by now, were it not shielded. */
  overdueBytes({ id }: RecordingFolder): number {
    return bytesOf(this.#overdue.filter(({ folder }) => folder.id === id));
  }

  keepRange(subject: ExportSubject, clip: PendingClip): Promise<void> {
    return this.#withinQuota(clip, () => this.#copier.fromSource(subject, clip));
  }

  /** Keeps the ranges that studios meant to keep before they died. Call it after `tidy`. */
  async recover(): Promise<void> {
    const isOwed = ({ summary, isBeingWritten }: Survey) => !isBeingWritten && Boolean(summary?.holds.length);
    const owed = this.#ledger.current().filter(isOwed);
    for (const { folder } of owed) {
      const { summary, segments } = folder.survey();
      if (!summary) continue;
      for (const [done, clip] of summary.holds.entries()) {
        if (segmentsWithin(segments, clip).length > 0) await this.#keepFromDisk(folder, clip);
        folder.writeSummary({ ...summary, holds: summary.holds.slice(done + 1) });
      }
    }
    if (owed.length > 0) await this.tidy();
  }

  get #unkept(): Survey[] {
    return this.#ledger.current().filter(({ kept }) => !kept);
  }

  /** Returns whether it finished within `sliceMs` of deleting. */
  #enforceBudget(incomingBytes: number, sliceMs = Infinity): boolean {
    const confirmed = new Set<string>();
    planning: for (;;) {
      const { deletions, overdue, roomBytes } = planDeletions(this.#unkept, this.budgetBytes - incomingBytes);
      // Other studios take room too. With nothing left to delete, looking again at each write would gain nothing.
      this.#roomBytes = roomBytes < 0 ? this.segmentBytes / 4 : Math.min(roomBytes, this.segmentBytes);
      this.#overdue = overdue;
      const hasTime = startTimeSlice(sliceMs);
      for (const [at, { path, folder, survey, untilNs }] of deletions.entries()) {
        if (at > 0 && !hasTime()) return false;
        // Another studio may have opened it or shortened it since it was read.
        const isStale = !confirmed.has(folder.id) && !this.#ledger.confirm(survey);
        confirmed.add(folder.id);
        if (isStale) continue planning;
        if (untilNs === Infinity) folder.delete();
        else rmSync(path, { force: true });
        this.#ledger.forget(folder.id);
        this.#onDeleted();
      }
      return true;
    }
  }

  async #requireQuota(): Promise<void> {
    const { incidentBytes, incidentQuotaBytes } = await this.list();
    if (incidentBytes >= incidentQuotaBytes)
      throw new QuotaFull({
        kind: 'invalid-input',
        title: 'An incident was not kept by itself',
        detail: `Those kept so far fill their quota of ${formatBytes(incidentQuotaBytes)}`,
        advice:
          'It is still in the session’s recording, where you can keep it. To make room, delete or keep earlier incidents in the library.',
      });
  }

  /** Incidents are copied one at a time, so that each counts against the quota of the next. */
  #withinQuota({ isAutomatic }: PendingClip, copy: () => Promise<void>): Promise<void> {
    if (!isAutomatic) return copy();
    const copied = this.#incidentsCopied.then(() => this.#requireQuota()).then(copy);
    this.#incidentsCopied = copied.catch(() => undefined);
    return copied;
  }

  #keepFromDisk({ path }: RecordingFolder, clip: PendingClip): Promise<void> {
    return this.#withinQuota(clip, () => this.#copier.fromDisk(path, clip)).catch((error: unknown) => {
      if (!(error instanceof QuotaFull)) throw error;
    });
  }
}
