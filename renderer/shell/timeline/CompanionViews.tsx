import { useLayoutEffect } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
import type { SourceId, SourceInfo } from '#shared/api/engine.ts';
import { useMomentSync } from '../../sdk/moment.ts';
import { query, useWatch } from '../../sdk/query.ts';
import { useCompanions, useManualOffsets } from '../../sdk/shared-timeline.ts';
import { patchSource, shownSessionOf, SourceContext, useSourceInfo, useSources } from '../../sdk/source.ts';
import { noteExtent } from './use-lanes.ts';
import { companionMoment, useCompanionView, usePanelCounts } from '../companions/companion-view.ts';

function Follower({ ownId, otherId }: { ownId: SourceId; otherId: SourceId }) {
  const { id, file } = useSourceInfo();
  useManualOffsets();
  // Where there is nothing to show, the cursor rests at the end and asks for nothing more.
  const cursor = useSources(() => companionMoment(ownId, otherId)?.cursor ?? 'live');
  const extent = useSources((sources) => sources[otherId]?.extent);
  useLayoutEffect(() => patchSource(id, { cursor, extent }), [id, cursor, extent]);
  useMomentSync();
  // The lanes may be hidden.
  useWatch(file?.phase, { on: 'anything', intervalMs: 250, ignoresCursor: true }, async () =>
    noteExtent(otherId, await query(otherId, 'extent', {}, 'live')),
  );
  return null;
}

function CompanionView({ ownId, companion }: { ownId: SourceId; companion: SourceInfo }) {
  const view = useCompanionView(ownId, companion);
  const { id, name } = companion;
  const dock = useSources((sources) => sources[ownId]?.dock);
  useLayoutEffect(() => patchSource(view.id, { dock: dock?.of({ id, name }) }), [view.id, dock, id, name]);
  // Without panels it costs nothing, once its manifest is there for the menus.
  const hasPanels = usePanelCounts((counts) => Boolean(counts[view.id]));
  const hasWorld = useSources((sources) => sources[view.id]?.world !== undefined);
  return (
    <SourceContext value={view}>
      {(hasPanels || !hasWorld) && <Follower ownId={ownId} otherId={id} />}
    </SourceContext>
  );
}

/** Keeps the view of each companion at the moment of the source on screen. One that fails says so in its panels. */
export function CompanionViews() {
  const source = useSourceInfo();
  return useCompanions(source).map((companion) => (
    <ErrorBoundary key={[companion.id, shownSessionOf(companion)].join()} fallback={null}>
      <CompanionView ownId={source.id} companion={companion} />
    </ErrorBoundary>
  ));
}
