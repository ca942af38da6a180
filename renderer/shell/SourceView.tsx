import type { Problem } from '#shared/problem.ts';
import { useMomentSync } from '../state/moment.ts';
import { useSource, useSourceInfo } from '../state/source.ts';
import { Loading } from '../ui/messages.tsx';
import { Banners } from './Banners.tsx';
import { Workspace } from './dock/Workspace.tsx';
import { SetupScreen } from './start/SetupScreen.tsx';
import { Timeline } from './Timeline.tsx';

/** Trying again would not mend these, so the user gets the address form back. */
const ADDRESS_PROBLEMS: (Problem['kind'] | undefined)[] = [
  'unauthorized',
  'bad-certificate',
  'not-awp',
  'invalid-manifest',
];

/** One world: its set-up until a session opens, and its workspace from then on, also after that session ends. */
export function SourceView() {
  useMomentSync();
  const { status, choices, opensAtOnce } = useSourceInfo();
  const isReady = useSource(
    ({ moment, preferences, cursor }) =>
      preferences !== undefined && (moment?.session !== undefined || cursor !== 'live'),
  );
  const isPast = useSource(({ cursor }) => cursor !== 'live');

  if (opensAtOnce && !choices) return <Loading>Connecting…</Loading>;
  const isChoosing = !opensAtOnce && (status.phase === 'negotiated' || status.phase === 'opening');
  const needsNewAddress = status.phase === 'failed' && ADDRESS_PROBLEMS.includes(status.problem?.kind);
  if (!choices || isChoosing || needsNewAddress) return <SetupScreen />;
  if (!isReady) return <Loading>Opening…</Loading>;
  return (
    <>
      <Banners />
      <main className="fill workspace" data-past={isPast}>
        <Workspace />
      </main>
      <Timeline />
    </>
  );
}
