import {
  CircleAlert,
  History,
  OctagonAlert,
  PlugZap,
  ShieldAlert,
  TriangleAlert,
  Unplug,
} from 'lucide-react';
import { formatTime, words } from '#shared/base/format.ts';
import { leaseOutcome } from '#shared/model/lease-outcome.ts';
import { engine } from '../state/engine.ts';
import { useQuery } from '../state/query.ts';
import { useManifest, useSession, useSource, useSourceInfo } from '../state/source.ts';
import { attempt } from '../state/studio.ts';
import { Button } from '../ui/Button.tsx';
import { ProbeOffer } from '../ui/Probe.tsx';
import { Banner, inOneLine } from './Banner.tsx';
import { FileBanners } from './FileBanners.tsx';

const RECENT_ACTIONS = 50;

function LinkBanner() {
  const { id, status } = useSourceInfo();
  const { phase, problem } = status;
  const redial = (reopen: boolean) => () => attempt(engine.reconnect(id, { reopen }));
  const actions = (
    <>
      <Button look="primary" onClick={redial(true)}>
        Reopen with the same choices
      </Button>
      <Button onClick={redial(false)}>Choose again…</Button>
    </>
  );
  if (phase === 'resuming') {
    return (
      <Banner
        tone="warn"
        icon={PlugZap}
        title="The connection was lost."
        actions={<Button onClick={() => attempt(engine.disconnect(id))}>Stop trying</Button>}
      >
        Resuming the session. Until then what you see is old, and a cancel cannot be delivered. Nothing will
        be sent twice.
      </Banner>
    );
  }
  if (phase === 'closed')
    return (
      <Banner tone="muted" icon={Unplug} title="Disconnected." actions={actions}>
        What was received can still be looked through.
      </Banner>
    );
  return (
    phase === 'failed' &&
    problem && (
      <Banner
        tone="fault"
        icon={CircleAlert}
        title={`${problem.title}.`}
        actions={
          <>
            {actions}
            <ProbeOffer problem={problem} />
          </>
        }
      >
        {inOneLine(problem)}
      </Banner>
    )
  );
}

function LapseBanner({ timeNs }: { timeNs: number }) {
  const { phase } = useSourceInfo().status;
  const recent = useQuery('actions', { limit: RECENT_ACTIONS }, { on: 'control' });
  if (!recent) return null;
  const { text, mayMove } = leaseOutcome(recent.actions, timeNs, phase !== 'open');
  return (
    <Banner
      tone={mayMove ? 'fault' : 'warn'}
      icon={TriangleAlert}
      title={`This window stopped responding at ${formatTime(timeNs)}.`}
      isDismissible={!mayMove}
    >
      {text}
    </Banner>
  );
}

export function Banners() {
  const { status, address, file } = useSourceInfo();
  const session = useSession();
  const behavior = useManifest()?.safety_policy.safe_state?.behavior;
  const isPast = useSource(({ cursor }) => cursor !== 'live');
  const lapse = useQuery('events', { limit: 20 }, { on: 'control' })?.findLast(
    ({ event }) => event === 'lease_lapsed',
  );

  return (
    <>
      {session?.eStop === 'engaged' && (
        <Banner tone="fault" icon={OctagonAlert} title="The world’s e-stop is engaged." isLoud={!file}>
          It refuses every action until the e-stop is released at the world.
        </Banner>
      )}
      {session && session.inSafeState.length > 0 && (
        <Banner tone="fault" icon={ShieldAlert} title={`Safe state: ${session.inSafeState.join(', ')}.`}>
          The world has stopped it{behavior && ` (${words(behavior)})`}. It moves again when a new action
          starts.
        </Banner>
      )}
      {address && <LinkBanner />}
      {file && <FileBanners file={file} />}
      {isPast && !file && (
        <Banner tone="warn" icon={History} title="You are looking at the past.">
          The world goes on. Nothing can be started until you go live; cancelling still works.
        </Banner>
      )}
      {lapse && !file && <LapseBanner key={lapse.timeNs} timeNs={lapse.timeNs} />}
      {status.shortfalls.length > 0 && (
        <Banner
          key={status.shortfalls.join()}
          tone="warn"
          icon={TriangleAlert}
          title="The world granted less than was asked."
          isDismissible
        >
          {status.shortfalls.join(' ')}
        </Banner>
      )}
    </>
  );
}
