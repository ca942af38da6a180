import { Eye, KeyRound, X } from 'lucide-react';
import type { ApproverInfo } from '#shared/api/approver.ts';
import { heldBy } from '#shared/api/control-route.ts';
import type { SourceInfo } from '#shared/api/engine.ts';
import { agentWithEmbodiments } from '#shared/api/tap.ts';
import { defaultChoices } from '#shared/awp/choices.ts';
import { formatCount } from '#shared/base/format.ts';
import { engine } from '../../sdk/engine.ts';
import { PinnedCursorContext } from '../../sdk/panel.ts';
import { askFirst } from '../../sdk/confirmation.ts';
import { isBound } from '../../sdk/sessions.ts';
import { useManifest, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Badge, Note } from '../../ui/messages.tsx';
import { EmbeddedViewer } from '../../sdk/views/EmbeddedViewer.tsx';
import { SafetyBadges } from './WorldSafety.tsx';
import { bestView, InSource, useCamera, useSourcesOf } from './world-view.tsx';

const LISTED_OUTAGES = 3;
const PHASES = {
  connecting: { word: 'connecting', tone: 'muted' },
  online: { word: 'online', tone: 'good' },
  offline: { word: 'offline', tone: 'fault' },
} as const;
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

function controllers(sources: SourceInfo[]): string {
  const known = sources.flatMap((source) => {
    if (isBound(source)) return `you (${heldBy(source).join(', ')})`;
    const agent = source.tap?.agent;
    return agent?.session?.state === 'open' && agent.session.embodiments.length > 0
      ? agentWithEmbodiments(agent)
      : [];
  });
  return known.length > 0 ? `Control: ${known.join(', ')}` : 'Control: unknown without a tap';
}

function Sight() {
  const { id, name, control } = useSourceInfo();
  const manifest = useManifest();
  const camera = useCamera();
  const observe = () =>
    askFirst({
      title: `Observe ${name}?`,
      consequence:
        'This world can replay its runs, and an observer can change what its agent is sent. A run that was observed may then not replay.',
      verb: 'Observe',
      refusal: 'Do not observe',
      proceed: () => manifest && attempt(engine.open(id, defaultChoices(manifest, 'observer'))),
    });
  return (
    <>
      {camera !== undefined && (
        <div className="tile-camera">
          <PinnedCursorContext value="live">
            <EmbeddedViewer channel={camera} />
          </PinnedCursorContext>
        </div>
      )}
      <div className="row">
        <SafetyBadges />
        {control?.status.phase === 'negotiated' && manifest && (
          <Button
            icon={Eye}
            onClick={
              manifest.capabilities?.replay
                ? observe
                : () => attempt(engine.open(id, defaultChoices(manifest, 'observer')))
            }
          >
            Observe…
          </Button>
        )}
      </div>
      {control?.status.phase === 'failed' && (
        <p className="muted">Not observing: {control.status.problem?.title}.</p>
      )}
    </>
  );
}

/** One world that the studio is on duty for. */
export function WorldTile({
  approver,
  waiting,
  onChangeToken,
}: {
  approver: ApproverInfo;
  waiting: number;
  onChangeToken: () => void;
}) {
  const { world, name, url, phase, problem, isVerified, offline, unreadable, sinceMs } = approver;
  const sources = useSourcesOf(approver);
  const source = bestView(sources);
  const stopApprover = () => attempt(engine.stopApprover(world));
  const askToStop = () =>
    askFirst({
      title: `End the duty for ${name}?`,
      consequence: `${formatCount(waiting, 'request')} will go unanswered, unless another approver decides in time.`,
      verb: 'End the duty',
      refusal: 'Stay on duty',
      proceed: stopApprover,
    });
  return (
    <li className="card stack tile" aria-label={name}>
      <div className="row">
        <strong className="clip">{name}</strong>
        <Badge tone={phase === 'online' && !isVerified ? 'muted' : PHASES[phase].tone}>
          {PHASES[phase].word}
        </Badge>
        <span className="grow" />
        {!approver.isDemo && (
          <IconButton icon={KeyRound} label={`Change the token for ${name}`} onClick={onChangeToken} />
        )}
        <IconButton
          icon={X}
          label={`End the duty for ${name}`}
          onClick={waiting > 0 ? askToStop : stopApprover}
        />
      </div>
      <code className="muted clip">{url}</code>
      {source ? (
        <InSource source={source}>
          <Sight />
        </InSource>
      ) : (
        <div className="row">
          <Badge>e-stop unknown</Badge>
        </div>
      )}
      <p className="muted">{controllers(sources)}</p>
      <p className="muted">
        On duty since {clock.format(sinceMs)}. Requests from before then may not be shown.
      </p>
      {phase === 'offline' && problem && (
        <Note tone="fault">
          {[problem.title, problem.advice ?? problem.detail].filter(Boolean).join('. ')}
        </Note>
      )}
      {phase === 'online' && !isVerified && (
        <Note>
          Approver status unverified until a request arrives: a wrong token looks like a quiet shift.
        </Note>
      )}
      {offline.length > 0 && (
        <Note tone="warn">
          <p>
            Requests may have been missed while offline
            {offline.length > LISTED_OUTAGES && `, ${offline.length} times. The last`}:
          </p>
          {offline.slice(-LISTED_OUTAGES).map(({ fromAtMs, toAtMs }) => (
            <p key={fromAtMs}>
              {clock.format(fromAtMs)} to {toAtMs === undefined ? 'now' : clock.format(toAtMs)}
            </p>
          ))}
        </Note>
      )}
      {unreadable > 0 && (
        <Note tone="fault">{unreadable} of its requests broke the protocol, and could not be shown.</Note>
      )}
    </li>
  );
}
