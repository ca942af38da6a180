import { CircleSlash, FileX, Unlink2 } from 'lucide-react';
import { use, type ReactNode } from 'react';
import type { SourceId, SourceInfo } from '#shared/api/engine.ts';
import { formatDuration } from '#shared/base/format.ts';
import { PanelVisibleContext, type PanelSource } from '../../sdk/panel.ts';
import { setManualOffset, useManualOffsets } from '../../sdk/shared-timeline.ts';
import { shownSessionOf, SourceContext, useSourceInfo, useSources } from '../../sdk/source.ts';
import { useStudio } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Empty, Loading } from '../../ui/messages.tsx';
import { companionMoment, useCompanionView, useCountAsPanel } from './companion-view.ts';

interface Pair {
  own: SourceInfo;
  companion: SourceInfo;
}

/** It alone follows the cursor, so that playing does not draw the panel again. */
function Distance({ ownId, otherId }: { ownId: SourceId; otherId: SourceId }) {
  return useSources(() => formatDuration(companionMoment(ownId, otherId)?.distanceNs ?? 0));
}

function Absence({ own, companion, why }: Pair & { why: 'unaligned' | 'before' | 'after' }) {
  if (why === 'unaligned')
    return (
      <Empty
        icon={Unlink2}
        title={`${companion.name} is not aligned`}
        action={<Button onClick={() => setManualOffset(own.id, companion.id, 0)}>Start them together</Button>}
      >
        It has no clock in common with {own.name}. Set an offset in its lanes.
      </Empty>
    );
  const distance = <Distance ownId={own.id} otherId={companion.id} />;
  return (
    <Empty icon={CircleSlash} title={`${companion.name} has nothing at this time`}>
      {why === 'before' ? <>It begins {distance} later.</> : <>It ends {distance} earlier.</>}
    </Empty>
  );
}

function Following({ own, companion, children }: Pair & { children: ReactNode }) {
  const view = useCompanionView(own.id, companion);
  useCountAsPanel(view.id);
  useManualOffsets();
  const standing = useSources(() => companionMoment(own.id, companion.id)?.standing);
  const isReady = useSources((sources) => sources[view.id]?.moment !== undefined);
  const isVisible = use(PanelVisibleContext);
  if (companion.file?.problem)
    return (
      <Empty icon={FileX} title={companion.file.problem.title}>
        {companion.file.problem.detail}
      </Empty>
    );
  if (!isReady || !standing) return <Loading />;
  const isShown = standing === 'within';
  // The panel stays under its cover, and so keeps its camera and its zoom.
  return (
    <div className="fill">
      <div className="panel" inert={!isShown}>
        <SourceContext value={view}>
          <PanelVisibleContext value={isVisible && isShown}>{children}</PanelVisibleContext>
        </SourceContext>
      </div>
      {!isShown && (
        <div className="panel cover companion-cover">
          <Absence own={own} companion={companion} why={standing} />
        </div>
      )}
    </div>
  );
}

/** A panel of another source, at the moment of the one on screen. */
export function CompanionPanel({ source, children }: { source: PanelSource; children: ReactNode }) {
  const own = useSourceInfo();
  const companion = useStudio(({ engine }) => engine?.sources.find(({ id }) => id === source.id));
  if (companion?.timeline !== own.timeline)
    return (
      <Empty icon={FileX} title={`${source.name} ${companion ? 'has left this timeline' : 'was closed'}`}>
        This panel showed it beside {own.name}.
      </Empty>
    );
  return (
    <Following key={shownSessionOf(companion)} own={own} companion={companion}>
      {children}
    </Following>
  );
}
