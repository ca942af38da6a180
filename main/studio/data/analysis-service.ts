import type { Cursor, QueryArgs, QueryName, QueryResult } from '#shared/api/queries.ts';
import type { Marker } from '#shared/data/marker.ts';
import type { Comparison } from '#shared/model/comparison.ts';
import type { ExportRequest } from '#shared/api/recordings.ts';
import type { StoredSources } from './stored-sources.ts';
import type { DataEvents } from './data-events.ts';
import type { StoredSource } from './stored-source.ts';
import { compareRuns } from '../../analysis/queries/compare-runs.ts';
import { exportSource } from '../../analysis/exports/export-source.ts';

/** Queries, comparisons and exports. */
export function analysisService(sources: StoredSources, events: DataEvents) {
  const exports = new Map<string, AbortController>();
  const comparisons = new WeakMap<StoredSource, AbortController>();

  return {
    query: <Name extends QueryName>(
      id: string,
      name: Name,
      args: QueryArgs<Name>,
      cursor: Cursor,
    ): QueryResult<Name> => sources.get(id).query(name, args, cursor),

    compare(aId: string, bId: string, ignoredChannels?: string[]): Promise<Comparison> {
      const [a, b, job] = [sources.get(aId), sources.get(bId), new AbortController()];
      comparisons.get(a)?.abort();
      comparisons.set(a, job);
      const signal = AbortSignal.any([job.signal, a.closing.signal, b.closing.signal]);
      return compareRuns(a.source, b.source, signal, { ignoredChannels });
    },

    /** Resolves with notes on what was left out. */
    export(jobId: string, id: string, request: ExportRequest, markers: Marker[]): Promise<string[]> {
      const job = new AbortController();
      exports.set(jobId, job);
      const onProgress = (share: number) => events.onExportProgress(jobId, share);
      return sources
        .withSubject(id, request.range?.fromNs ?? 0, (subject, closing) =>
          exportSource({ ...subject, markers }, request, AbortSignal.any([job.signal, closing]), onProgress),
        )
        .finally(() => exports.delete(jobId));
    },
    cancelExport: (jobId: string) => exports.get(jobId)?.abort(),
  };
}
