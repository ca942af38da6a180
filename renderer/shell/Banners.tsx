import { History, OctagonAlert, ShieldAlert, TriangleAlert } from 'lucide-react';
import { formatTime, words } from '#shared/base/format.ts';
import { leaseOutcome } from '#shared/model/lease-outcome.ts';
import { useQuery } from '../sdk/query.ts';
import { Slot } from '../sdk/registry.tsx';
import { useManifest, useSession, useSource, useSourceInfo } from '../sdk/source.ts';
import { Banner } from '../ui/Banner.tsx';

const RECENT_ACTIONS = 50;

function LapseBanner({ timeNs }: { timeNs: number }) {
  const phase = useSourceInfo().control?.status.phase;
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
  const { control, file } = useSourceInfo();
  const shortfalls = control?.status.shortfalls ?? [];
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
      <Slot name="sourceBanners" />
      {isPast && !file && (
        <Banner tone="warn" icon={History} title="You are looking at the past.">
          The world goes on. Nothing can be started until you go live; cancelling still works.
        </Banner>
      )}
      {lapse && !file && <LapseBanner key={lapse.timeNs} timeNs={lapse.timeNs} />}
      {shortfalls.length > 0 && (
        <Banner
          key={shortfalls.join()}
          tone="warn"
          icon={TriangleAlert}
          title="The world granted less than was asked."
          isDismissible
        >
          {shortfalls.join(' ')}
        </Banner>
      )}
    </>
  );
}
