import type { ReactNode } from 'react';
import type { Problem } from '#shared/base/problem.ts';
import { useLiveSource, useSource } from '../../sdk/source.ts';
import { Loading } from '../../ui/messages.tsx';
import { SetupScreen } from './SetupScreen.tsx';

/** Trying again would not mend these, so the user gets the address form back. */
const ADDRESS_PROBLEMS: (Problem['kind'] | undefined)[] = [
  'unauthorized',
  'bad-certificate',
  'not-awp',
  'invalid-manifest',
];

/** One world: its set-up until a session opens, and its workspace from then on, also after that session ends. */
export function WorldScreen({ children }: { children: ReactNode }) {
  const { status, choices, opensAtOnce } = useLiveSource();
  // Panels that are there stay while the moment catches up with the cursor, or the user's next keys would be lost.
  const isReady = useSource(
    ({ moment, preferences, cursor, dock }) =>
      preferences !== undefined && (moment?.session !== undefined || cursor !== 'live' || dock !== undefined),
  );

  if (opensAtOnce && !choices) return <Loading>Connecting…</Loading>;
  const isChoosing = !opensAtOnce && (status.phase === 'negotiated' || status.phase === 'opening');
  const needsNewAddress = status.phase === 'failed' && ADDRESS_PROBLEMS.includes(status.problem?.kind);
  if (!choices || isChoosing || needsNewAddress) return <SetupScreen />;
  return isReady ? children : <Loading>Opening…</Loading>;
}
