// Stopping and ending sessions, in whichever world: one that is not on screen may be moving too.
import { use } from 'react';
import { create } from 'zustand';
import type { SourceId, SourceInfo } from '#shared/api/engine.ts';
import { heldBy } from '#shared/api/control-route.ts';
import { engine, onActivity } from './engine.ts';
import { query } from './query.ts';
import { askFirst } from './confirmation.ts';
import { SourceContext } from './source.ts';
import { attempt, useStudio } from './studio.ts';
import { closeTap } from './taps.ts';

/** How many actions of each world have not ended, now rather than at the cursor. */
export const useRunningCounts = create<Record<SourceId, number | undefined>>(() => ({}));

onActivity(({ source, hasControl }) => {
  if (!hasControl) return;
  query(source, 'moment', {}, 'live').then(
    ({ openActions }) => useRunningCounts.setState({ [source]: openActions }),
    () => useRunningCounts.setState({ [source]: 0 }), // The world was closed meanwhile.
  );
});

/** Whether records are still arriving. */
export const isOnline = ({ control, tap }: SourceInfo) =>
  tap?.agent.isConnected ?? control?.status.phase === 'open';

/** Whether the studio holds an embodiment there. */
export const isBound = (source: SourceInfo) => heldBy(source).length > 0;

/** A control that stops sessions is red while one of them is on screen or at work. It stops them just the same otherwise. */
export function useStopLook(reached: SourceInfo[]): 'stop' | undefined {
  const shownId = use(SourceContext)?.id;
  const isUrgent = useRunningCounts((counts) => reached.some(({ id }) => id === shownId || counts[id] !== 0));
  return isUrgent ? 'stop' : undefined;
}

/** The end of such a control's label: where it reaches, unless that is only the session on screen. */
export function reachOf(reached: SourceInfo[], shown: SourceInfo | undefined): string {
  if (reached.length > 1) return ` in ${reached.length} sessions`;
  return reached[0] && reached[0].id !== shown?.id ? ` in ${reached[0].name}` : '';
}

export function cancelEverywhere(): void {
  for (const { id } of useStudio.getState().engine?.sources.filter(isBound) ?? [])
    attempt(engine.cancelAll(id));
}

/** Asks first if the session has actions running, or `alsoIf`. */
function endSession(
  source: SourceInfo,
  verb: string,
  end: () => Promise<void>,
  { alsoIf = false, endsBridge = false } = {},
): void {
  const running = source.control ? (useRunningCounts.getState()[source.id] ?? 0) : 0;
  const proceed = () => attempt(end());
  if (running === 0 && !alsoIf) {
    proceed();
    return;
  }
  const cancelled =
    running === 0 ? '' : `cancel ${running === 1 ? 'the running action' : `${running} actions`} and `;
  const consequence = endsBridge
    ? 'The bridge stops too, which ends every order.'
    : `The world will ${cancelled}release ${source.control?.choices?.embodiments.join(' and ') ?? ''}, which another agent may then take.`;
  askFirst(
    {
      title: `End the session with ${source.name}?`,
      consequence,
      verb,
      refusal: 'Keep the session',
      proceed,
    },
    ({ sources }) => sources.some(({ id }) => id === source.id),
  );
}

/** An agent that is connected can only be closed with its tap. */
export const closeWorld = (source: SourceInfo) =>
  source.tap?.agent.isConnected
    ? closeTap(source.tap.id)
    : endSession(source, 'Close the world', () => engine.remove(source.id), {
        endsBridge: useStudio.getState().engine?.gameBridge?.source === source.id,
      });

export const disconnect = (source: SourceInfo) =>
  endSession(source, 'Disconnect', () => engine.disconnect(source.id));

/** Grants are fixed, so other ones need another session. */
export const chooseAgain = (source: SourceInfo) =>
  endSession(source, 'End it and choose again', () => engine.reconnect(source.id, { reopen: false }), {
    alsoIf: isBound(source),
  });
