import type { Core } from '../core/feature.ts';
import type { NamedRecorder } from '../../sources/recording-watch.ts';
import type { SourcesApi } from '#shared/api/engine.ts';

/** A window's comparison of a run ends the one that it asked for before. */
function comparer(data: Core['data']): SourcesApi['compare'] {
  const running = new Map<string, AbortController>();
  return (a, b, options = {}) => {
    const job = new AbortController();
    const key = JSON.stringify([a, options.isAgainstDriver]);
    running.get(key)?.abort();
    running.set(key, job);
    return data
      .runJob('compare', [a, b], options, { signal: job.signal, borrowsPayloads: false })
      .finally(() => running.get(key) === job && running.delete(key));
  };
}

/** What a window may do with a source of any kind. */
export const sourcesFeature = ({ sources, data, changed }: Pick<Core, 'sources' | 'data' | 'changed'>) => ({
  get state() {
    return { sources: sources.infos };
  },
  get recordings(): NamedRecorder[] {
    return sources.all.flatMap(({ recorder, info }) => (recorder ? { name: info.name, recorder } : []));
  },
  api: (): SourcesApi => ({
    query: (id, name, args, cursor) => sources.get(id).query(name, args, cursor),
    remove: (id) => sources.remove(sources.get(id)),
    shareTimeline(id, withId) {
      sources.shareTimeline(id, withId);
      changed();
    },
    setMarker: (id, marker) => sources.changeMarkers(id, (markers) => markers.set(marker)),
    removeMarker: (id, markerId) => sources.changeMarkers(id, (markers) => markers.remove(markerId)),
    compare: comparer(data),
  }),
  close: () => sources.markersSaved,
});
