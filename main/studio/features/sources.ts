import type { Core } from '../core/feature.ts';
import type { NamedRecorder } from '../../sources/recording-watch.ts';
import type { SourcesApi } from '#shared/api/engine.ts';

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
    compare: (a, b, ignoredChannels) => data.service.compare(a, b, ignoredChannels),
  }),
  close: () => sources.markersSaved,
});
