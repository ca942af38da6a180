import type { TimeRange } from '#shared/data/time-range.ts';
import { FlightRecording } from '../../library/flight-recording.ts';
import { SourceQueries } from '../../analysis/queries/source-queries.ts';
import { DEFAULT_BUDGET_BYTES } from '#shared/api/recordings.ts';
import type { Problem } from '#shared/base/problem.ts';
import { readBatch } from '../../recording/batch.ts';
import { Source } from '../../recording/source.ts';
import type { StoredSources } from './stored-sources.ts';
import type { WorkerHome } from './worker-home.ts';
import type { Backing } from './stored-source.ts';
import type { FlightOptions, RecordingPlace } from '../../sources/recorder.ts';

/** Stores what the wire thread records. */
export function recordingService(sources: StoredSources, home: WorkerHome) {
  const flights = new Map<string, FlightRecording>();

  function add(id: string, backing: Omit<Backing, 'queries'>): void {
    const { source } = backing;
    async function close(): Promise<void> {
      flights.delete(id);
      await backing.close();
    }
    sources.add(id, { ...backing, queries: new SourceQueries(source), close });
  }

  return {
    /** Gives the worker a library, which can be recorded in at once. Resolves when that has been tidied. */
    openLibrary(folder: string, budgetBytes = DEFAULT_BUDGET_BYTES): Promise<void> {
      home.enter(folder, budgetBytes, () => {
        for (const { source } of flights.values()) source.store.segments.dropDeleted();
      });
      return home.tidy();
    },

    /** Returns why the place cannot be written, if it cannot. */
    create(id: string, place: RecordingPlace, epochNs: bigint, options?: FlightOptions): Problem | undefined {
      if (place === 'library') {
        const flight = new FlightRecording(home.library, id, epochNs, options);
        flights.set(id, flight);
        add(id, {
          source: flight.source,
          describe: () => ({ evidenceId: id, paths: flight.folder.segments.map(({ path }) => path) }),
          maintain: () => flight.maintain(),
          pin: (fromNs) => flight.folder.pin(fromNs),
          problem: () => flight.problem,
          close: () => flight.close(),
        });
      } else {
        const source = new Source({ id, epochNs, fromNs: 0 }, place);
        const describe = () => ({ evidenceId: id, paths: [place.file] });
        add(id, { source, describe, maintain: () => undefined, close: () => source.finish() });
      }
      return sources.get(id).source.store.problem;
    },

    /** Returns the topics that grew, and the batch for its memory to be used again. */
    append(id: string, batch: Uint8Array<ArrayBuffer>, isBehind = false) {
      const { source, backing } = sources.get(id);
      source.store.mayCompress = !isBehind;
      const topics = new Set<string>();
      readBatch(batch, (record) => topics.add(source.append(record)));
      backing.maintain?.();
      return { topics: [...topics], batch };
    },

    noteApprovalRequest: (id: string) => flights.get(id)?.noteApprovalRequest(),
    keepMoments: (id: string, timesNs: number[], watch: string) =>
      flights.get(id)?.keepMoments(timesNs, watch),
    chooseRange: (id: string, range: TimeRange | undefined) => flights.get(id)?.choose(range),
  };
}
