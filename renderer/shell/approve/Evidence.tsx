import { EyeOff } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import type { ApprovalCard } from '#shared/api/approvals.ts';
import type { DutyInfo } from '#shared/api/duty.ts';
import type { Cursor } from '#shared/api/queries.ts';
import type { Basis } from '#shared/api/timeline.ts';
import { formatDuration } from '#shared/format.ts';
import { STANDINGS } from '#shared/model/integrity-words.ts';
import { AimContext, PinnedCursorContext } from '../../state/panel.ts';
import { query, useWatch } from '../../state/query.ts';
import { useManifest, useSession, useSourceInfo } from '../../state/source.ts';
import { Empty, Loading } from '../../ui/messages.tsx';
import { EmbeddedPanel, EmbeddedViewer } from '../dock/EmbeddedViewer.tsx';
import { bestView, InSource, useCamera, useSourcesOf } from './world-view.tsx';

const RECENT_ACTIONS = 64;

function Pane({ title, at, children }: { title: string; at: Cursor; children: ReactNode }) {
  return (
    <section className="panel evidence-pane" aria-label={title}>
      <h3 className="toolbar">{title}</h3>
      <div className="fill">
        <div className="panel" key={at}>
          <PinnedCursorContext value={at}>{children}</PinnedCursorContext>
        </div>
      </div>
    </section>
  );
}

/** When the request was made, on this source's timeline, with its basis if the source shows the action. */
function useRequestTime({ requester, actionId, receivedAtMs }: ApprovalCard) {
  const { id } = useSourceInfo();
  const [found, setFound] = useState<{ actionId: string; timeNs: number; basis?: Basis }>();
  useWatch(
    [requester.session, actionId],
    { on: 'control', intervalMs: 500, ignoresCursor: true },
    async (_, isCurrent) => {
      const [{ actions }, { wall }] = await Promise.all([
        query(id, 'actions', { limit: RECENT_ACTIONS }, 'live'),
        query(id, 'extent', {}, 'live'),
      ]);
      const action = actions.findLast(
        ({ sessionId, submit }) => sessionId === requester.session && submit.action_id === actionId,
      );
      const basis = action && (await query(id, 'basis', { submittedNs: action.submittedNs }, 'live'));
      const timeNs = action?.submittedNs ?? Math.round((receivedAtMs - (wall?.zeroMs ?? 0)) * 1e6);
      if (isCurrent()) setFound({ actionId, timeNs, basis });
    },
  );
  return found?.actionId === actionId ? found : undefined;
}

function Views({ card }: { card: ApprovalCard }) {
  const { type, paramsText, requester } = card;
  const camera = useCamera(requester.embodiment);
  const then = useRequestTime(card);
  const isReady = [useManifest(), useSession()].every(Boolean);
  const aim = useMemo(
    () => ({
      type,
      params: JSON.parse(paramsText) as Record<string, unknown>,
      embodiment_id: requester.embodiment,
    }),
    [type, paramsText, requester.embodiment],
  );
  if (!isReady) return <NoView />;
  if (!then) return <Loading />;

  const frames = then.basis?.frames ?? [];
  const picture = frames.find(({ channel }) => channel === camera);
  const declared = frames.filter(({ standing }) => standing === 'declared').map(({ timeNs }) => timeNs);
  const when = declared.length > 0 ? 'at its basis' : 'at the request';
  return (
    <AimContext value={aim}>
      <div className="evidence">
        {camera !== undefined && (
          <>
            <Pane title="Camera, now" at="live">
              <EmbeddedViewer channel={camera} />
            </Pane>
            <Pane
              title={`Camera, ${when}${picture ? ` · ${STANDINGS[picture.standing].title}, ${formatDuration(picture.ageNs)} old` : ''}`}
              at={picture?.timeNs ?? then.timeNs}
            >
              <EmbeddedViewer channel={camera} />
            </Pane>
          </>
        )}
        <Pane title="3D, now" at="live">
          <EmbeddedPanel kind="scene3d" />
        </Pane>
        <Pane title={`3D, ${when}`} at={declared.length > 0 ? Math.max(...declared) : then.timeNs}>
          <EmbeddedPanel kind="scene3d" />
        </Pane>
      </div>
    </AimContext>
  );
}

const NoView = () => (
  <Empty icon={EyeOff} title="Nothing shows this world">
    An approver is sent no frames. Observe the world from its tile, or run the agent through a tap.
  </Empty>
);

/** What the requester is about to act on: now, and when it asked. */
export function Evidence({ card, duty }: { card: ApprovalCard; duty: DutyInfo | undefined }) {
  const source = bestView(useSourcesOf(duty), card.requester.session);
  if (!source) return <NoView />;
  return (
    <InSource source={source}>
      <Views card={card} />
    </InSource>
  );
}
