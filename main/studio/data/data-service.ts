import { join } from 'node:path';
import type { Comparison } from '#shared/api/comparison.ts';
import type { Cursor, QueryArgs, QueryName, QueryResult } from '#shared/api/queries.ts';
import {
  DEFAULT_BUDGET_BYTES,
  type ExportRequest,
  type FileStatus,
  type LibraryChange,
  type Marker,
  type TimeRange,
} from '#shared/api/recordings.ts';
import type { ExcerptChoices } from '#shared/api/review.ts';
import { ProblemError, type Problem } from '#shared/base/problem.ts';
import { exportSource } from '../../analysis/exports/export-source.ts';
import { FileFollower } from '../../analysis/recording.ts';
import { openFile } from '../../sources/file/open-file.ts';
import { indexRecording } from '../../sources/file/recording-index.ts';
import { FlightRecording } from '../../library/flight-recording.ts';
import { Library } from '../../library/library.ts';
import { clipOf } from '../../library/markers.ts';
import type { FlightOptions, RecordingPlace } from '../../sources/recorder.ts';
import { scratchOf, sweepScratch } from '../../system/scratch.ts';
import { Shelf } from '../../library/shelf.ts';
import { readBatch } from '../../recording/batch.ts';
import { IndexCache, type IndexOptions } from '../../recording/index-cache.ts';
import type { DataEvents } from './data-events.ts';
import { StoredSource, type Backing } from './stored-source.ts';
import { compareRuns } from '../../analysis/queries/compare-runs.ts';
import { Source } from '../../recording/source.ts';
import { startTimeSlice } from '../../system/time-slice.ts';
import { Upkeep } from './upkeep.ts';

/** How long the end of a recording waits for its signals to be summarized. */
const LAST_SUMMARIES_MS = 2000;

export type DataService = ReturnType<typeof createDataService>;

/** What the data worker does: it stores, reads, folds, answers and exports, for any number of sources. */
export function createDataService(
  events: DataEvents,
  options: { indexes?: IndexOptions; logWorker?: URL } = {},
) {
  const sources = new Map<string, StoredSource>();
  const followers = new Map<string, FileFollower>();
  const flights = new Map<string, FlightRecording>();
  const jobs = new Map<string, AbortController>();
  const comparisons = new Map<string, AbortController>();
  let home: { scratch: string; library: Library } | undefined;
  let indexes: IndexCache | undefined;

  const upkeep = new Upkeep(sources, (id) => events.onRevised(id));
  const find = (id: string) => {
    const open = sources.get(id);
    if (!open) throw new ProblemError({ kind: 'invalid-input', title: 'That source has been closed' });
    return open;
  };
  const atHome = () => {
    if (!home) throw new Error('The data worker has no home');
    return home;
  };
  const add = (id: string, backing: Backing) => {
    sources.set(id, new StoredSource(backing));
    backing.source.borrow = (sha256) => upkeep.borrow(sha256);
    upkeep.wake();
  };

  /** Shields a live source from the budget from `fromNs` on, while `work` reads it. */
  async function whilePinned<Result>(id: string, fromNs: number | undefined, work: () => Promise<Result>) {
    const unpin = flights.get(id)?.shelf.pin(fromNs ?? 0);
    try {
      return await work();
    } finally {
      unpin?.();
    }
  }

  function read(id: string, path: string): FileStatus {
    const reading = openFile(path, atHome().scratch, { indexes, logWorker: options.logWorker });
    const { source, paths } = reading;
    const unpin = atHome().library.shelfOf(paths[0])?.pin(0);
    const tell = () => {
      upkeep.wake();
      const { status } = follower;
      const isSettled = status.phase !== 'reading' || source.fold.sessions.at() !== undefined;
      const identity = isSettled && {
        evidenceId: reading.evidenceId,
        clip: clipOf(source, path),
      };
      events.onFile(id, { status, topics: source.store.tracks.map(({ topic }) => topic), ...identity });
    };
    const readAnew = () => {
      const outgrown = find(id);
      read(id, path);
      outgrown.closing.abort();
      reading.close();
      unpin?.();
      events.onRevised(id);
    };
    const follower = new FileFollower(path, reading, tell, readAnew);
    followers.set(id, follower);
    add(id, {
      source,
      describe: () => ({ evidenceId: reading.evidenceId, paths, file: follower.status }),
      async close() {
        followers.delete(id);
        await follower.stop();
        reading.close();
        unpin?.();
        await reading.index?.close();
      },
    });
    return follower.status;
  }

  const keepIndexes = (homeFolder: string) => {
    indexes = options.indexes && new IndexCache(join(homeFolder, 'indexes'), options.indexes);
  };

  return {
    /** From now on, large files are indexed as they are recorded or read. */
    keepIndexes,

    /** Gives the worker a library, and finishes what a studio that died left undone there. */
    async settle(folder: string, budgetBytes = DEFAULT_BUDGET_BYTES): Promise<void> {
      const library = new Library(folder, budgetBytes, () => {
        for (const { source } of flights.values()) source.store.segments.dropDeleted();
      });
      home = { scratch: scratchOf(folder), library };
      keepIndexes(folder);
      await sweepScratch(folder);
      await library.recover();
      library.enforceBudget();
      await indexes?.prune();
    },

    /** Returns why the place cannot be written, if it cannot. */
    create(
      id: string,
      place: RecordingPlace,
      epochNs: bigint,
      flightOptions?: FlightOptions,
    ): Problem | undefined {
      if (place === 'library') {
        const flight = new FlightRecording(atHome().library, id, epochNs, flightOptions);
        flights.set(id, flight);
        add(id, {
          source: flight.source,
          describe: () => ({ evidenceId: id, paths: flight.shelf.segments.map(({ path }) => path) }),
          tend: () => flight.tend(),
          problem: () => flight.problem,
          close: () => flight.close(),
        });
      } else {
        const source = new Source({ id, epochNs, fromNs: 0 }, place);
        const describe = () => ({ evidenceId: id, paths: [place.file] });
        add(id, { source, describe, tend: () => undefined, close: () => source.store.close() });
      }
      return find(id).source.store.problem;
    },

    /** Returns the topics that grew, and the batch for its memory to be used again. */
    append(id: string, batch: Uint8Array<ArrayBuffer>) {
      const { source, backing } = find(id);
      const topics = new Set<string>();
      readBatch(batch, (record) => topics.add(source.append(record)));
      backing.tend?.();
      return { topics: [...topics], batch };
    },

    /** Starts reading a file. Throws if it plainly cannot be; the rest is told by `onFile`. */
    read,
    stopReading: (id: string) => followers.get(id)?.stop(),

    query: <Name extends QueryName>(
      id: string,
      name: Name,
      args: QueryArgs<Name>,
      cursor: Cursor,
    ): QueryResult<Name> => find(id).query(name, args, cursor),

    compare(aId: string, bId: string, ignoredChannels?: string[]): Promise<Comparison> {
      const [a, b] = [find(aId), find(bId)];
      const job = new AbortController();
      comparisons.get(aId)?.abort();
      comparisons.set(aId, job);
      return compareRuns(
        a.source,
        b.source,
        AbortSignal.any([job.signal, a.closing.signal, b.closing.signal]),
        { ignoredChannels },
      );
    },

    /** Resolves with notes on what was left out. */
    async export(jobId: string, id: string, request: ExportRequest, markers: Marker[]): Promise<string[]> {
      const open = find(id);
      const job = new AbortController();
      jobs.set(jobId, job);
      const signal = AbortSignal.any([job.signal, open.closing.signal]);
      return whilePinned(id, request.range?.fromNs, () =>
        exportSource(open.subject(markers), request, signal, (share) =>
          events.onExportProgress(jobId, share),
        ),
      ).finally(() => jobs.delete(jobId));
    },
    async excerpt(id: string, choices: ExcerptChoices) {
      const { makeExcerpt } = await import('../../bridges/awcp/excerpt.ts');
      const open = find(id);
      return whilePinned(id, 0, () => makeExcerpt(open.subject([]), choices, open.closing.signal));
    },

    cancelExport: (jobId: string) => jobs.get(jobId)?.abort(),

    library: () => atHome().library.view,
    /** What the library says of the recording in that folder. */
    describeRecording: (path: string) => new Shelf(path).describe(),
    previewDeletion: (change: LibraryChange) => atHome().library.preview(change),
    setBudget(budgetBytes: number): void {
      const { library } = atHome();
      library.budgetBytes = budgetBytes;
      library.enforceBudget();
    },
    noteApprovalRequest: (id: string) => flights.get(id)?.noteApprovalRequest(),
    chooseRange: (id: string, range: TimeRange | undefined) => flights.get(id)?.choose(range),
    keepRecording: (recordingId: string, name: string) => atHome().library.keep(recordingId, name),
    unkeepRecording: (recordingId: string) => atHome().library.unkeep(recordingId),
    keepRange(id: string, name: string, range: Partial<TimeRange>, markers: Marker[]): Promise<void> {
      const subject = find(id).subject(markers);
      const hold = { name, fromNs: subject.source.fromNs, toNs: Infinity, ...range };
      return whilePinned(id, hold.fromNs, () => atHome().library.keepRange(subject, hold));
    },
    deleteRecording(recordingId: string): void {
      atHome().library.delete(recordingId);
      void indexes?.prune();
    },

    /** Resolves with why the recording is incomplete, if it is. */
    async close(id: string): Promise<Problem | undefined> {
      const { backing, source, closing } = find(id);
      sources.delete(id);
      flights.delete(id);
      comparisons.delete(id);
      closing.abort();
      const isIndexed = backing.tend && indexes?.folderFor(backing.describe().paths) !== undefined;
      if (isIndexed) source.summaries.catchUp(source, startTimeSlice(LAST_SUMMARIES_MS));
      const written = isIndexed && source.store.segments.isInPlace && source.save();
      await backing.close();
      upkeep.reviseBorrowers();
      if (written && indexes && !source.store.problem)
        await indexRecording(indexes, backing.describe().paths, written);
      return source.store.problem;
    },
  };
}
