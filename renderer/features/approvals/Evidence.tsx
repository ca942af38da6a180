import { EyeOff } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import type { ApprovalCard } from '#shared/control/approvals/inbox.ts';
import type { ApproverInfo } from '#shared/api/approver.ts';
import type { SourceInfo } from '#shared/api/engine.ts';
import type { Cursor } from '#shared/api/queries.ts';
import type { Basis } from '#shared/model/timeline.ts';
import { formatDuration } from '#shared/base/format.ts';
import { SCREENSHOT } from '#shared/screen/profile.ts';
import { STANDINGS } from '#shared/model/integrity-words.ts';
import { TargetActionContext, PinnedCursorContext } from '../../sdk/panel.ts';
import { query, useQuery, useWatch } from '../../sdk/query.ts';
import { useIsScreenWorld } from '../../sdk/screen.ts';
import { isOnline } from '../../sdk/sessions.ts';
import { useManifest, useSession, useSource, useSourceInfo } from '../../sdk/source.ts';
import { Empty, Loading } from '../../ui/messages.tsx';
import { EmbeddedPanel, EmbeddedViewer } from '../../sdk/views/EmbeddedViewer.tsx';
import { bestView, InSource, useCamera, useSourcesOf } from './world-view.tsx';

const RECENT_ACTIONS = 64;
const OLD_NS = 2e9;

/** How old the newest frame is at a cursor: one channel's, or that of any. */
function Age({ channel, knownNs }: { channel?: string; knownNs?: number }) {
  const all = useQuery('channels', {}, { on: 'anything', intervalMs: 500 });
  const agesNs = all?.flatMap((each) =>
    each.channel === (channel ?? each.channel) ? (each.ageNs ?? []) : [],
  );
  if (!agesNs) return null;
  if (agesNs.length === 0) return <span className="muted">no frame</span>;
  const ageNs = knownNs ?? Math.min(...agesNs);
  return (
    <span className="toned" data-tone={ageNs > OLD_NS ? 'warn' : 'muted'}>
      {formatDuration(ageNs)} old
    </span>
  );
}

interface PaneProps {
  title: string;
  at: Cursor;
  /** How old it was when the action was sent, if the source shows that. */
  ageNs?: number;
  channel?: string;
  children: ReactNode;
}

function Pane({ title, at, ageNs, channel, children }: PaneProps) {
  const isLockstep = useSession()?.mode === 'lockstep';
  const isRunning = isOnline(useSourceInfo());
  return (
    <section className="panel evidence-pane" aria-label={title}>
      <h3 className="toolbar">
        <span className="clip grow">{title}</span>
        {/* A running camera gives its own age, and a lockstep world's last frame is its present. */}
        {at === 'live' && isRunning && (channel !== undefined || isLockstep) ? (
          <span className="muted">{channel === undefined && 'this tick'}</span>
        ) : (
          <PinnedCursorContext value={at}>
            <Age channel={channel} knownNs={ageNs} />
          </PinnedCursorContext>
        )}
      </h3>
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

function useRequestMoment(card: ApprovalCard) {
  const then = useRequestTime(card);
  const frames = then?.basis?.frames ?? [];
  const declared = frames.filter(({ standing }) => standing === 'declared').map(({ timeNs }) => timeNs);
  return (
    then && {
      frames,
      timeNs: declared.length > 0 ? Math.max(...declared) : then.timeNs,
      when: declared.length > 0 ? 'at its basis' : 'at the request',
    }
  );
}

/** Where the requester gets no picture, `fallback` may have one of the same world. */
function Cameras({ card, fallback }: { card: ApprovalCard; fallback?: SourceInfo }) {
  const { embodiment } = card.requester;
  const camera = useCamera(embodiment);
  const isItsOwn = useManifest()?.embodiments.some(
    ({ id, channels }) => id === embodiment && channels.includes(camera ?? ''),
  );
  const then = useRequestMoment(card);
  if (camera === undefined)
    return (
      fallback && (
        <InSource source={fallback}>
          <Cameras card={card} />
        </InSource>
      )
    );
  if (!then) return null;
  const picture = then.frames.find(({ channel }) => channel === camera);
  const name = camera === SCREENSHOT ? 'Screen' : isItsOwn ? 'Camera' : 'Another camera';
  return (
    <>
      <Pane title={`${name}, now`} at="live" channel={camera}>
        <EmbeddedViewer channel={camera} />
      </Pane>
      <Pane
        title={`${name}, ${then.when}${picture ? ` · ${STANDINGS[picture.standing].title}` : ''}`}
        ageNs={picture?.ageNs}
        channel={camera}
        at={picture?.timeNs ?? then.timeNs}
      >
        <EmbeddedViewer channel={camera} />
      </Pane>
    </>
  );
}

function Views({ card, fallback }: { card: ApprovalCard; fallback?: SourceInfo }) {
  const { type, paramsText, requester } = card;
  const then = useRequestMoment(card);
  const isReady = [useManifest(), useSession()].every(Boolean);
  const isScreen = useIsScreenWorld();
  const isKnown = useSource(({ moment }) => moment !== undefined);
  const targetAction = useMemo(
    () => ({
      type,
      params: JSON.parse(paramsText) as Record<string, unknown>,
      embodiment_id: requester.embodiment,
    }),
    [type, paramsText, requester.embodiment],
  );
  if (!isReady) return isKnown ? <NoView /> : <Loading />;
  if (!then) return <Loading />;
  return (
    <TargetActionContext value={targetAction}>
      <div className="evidence">
        <Cameras card={card} fallback={fallback} />
        {!isScreen && (
          <>
            <Pane title="3D, now" at="live">
              <EmbeddedPanel kind="scene3d" />
            </Pane>
            <Pane title={`3D, ${then.when}`} at={then.timeNs}>
              <EmbeddedPanel kind="scene3d" />
            </Pane>
          </>
        )}
      </div>
    </TargetActionContext>
  );
}

const NoView = () => (
  <Empty icon={EyeOff} title="Nothing shows this world">
    An approver is sent no frames. Observe the world from its tile, or run the agent through a tap.
  </Empty>
);

/** What the requester is about to act on: now, and when it asked. */
export function Evidence({ card, approver }: { card: ApprovalCard; approver: ApproverInfo | undefined }) {
  const sources = useSourcesOf(approver);
  const source = bestView(sources, card.requester.session);
  if (!source) return <NoView />;
  return (
    <InSource source={source}>
      <Views card={card} fallback={bestView(sources.filter((other) => other !== source))} />
    </InSource>
  );
}
