import { hasEnded } from '../awp/action-reducer.ts';
import type { ActionView } from './action-view.ts';

const typesOf = (actions: ActionView[]) => [...new Set(actions.map(({ submit }) => submit.type))].join(', ');

/** What became of the actions that were open when a lease lapsed. It claims a stop only once the world has reported one. */
export function leaseOutcome(
  recent: ActionView[],
  lapseNs: number,
  isLinkDown: boolean,
): { text: string; mayMove: boolean } {
  const affected = recent.filter(
    ({ submittedNs, latest }) => submittedNs <= lapseNs && !(hasEnded(latest) && latest.timeNs <= lapseNs),
  );
  const open = affected.filter(({ latest }) => !hasEnded(latest));
  if (open.length > 0) {
    const text = isLinkDown
      ? `The cancel could not be delivered, since the connection is down: ${typesOf(open)} may go on until the world’s watchdog stops it.`
      : `The studio has asked the world to cancel ${typesOf(open)}, which has not ended yet.`;
    return { text, mayMove: true };
  }
  const missed = affected.filter(({ latest }) => latest.state !== 'cancelled');
  if (missed.length === 0) {
    const did = affected.length > 0 ? 'cancelled' : 'asked the world to cancel';
    return { text: `The studio ${did} its actions, so that nothing moves unwatched.`, mayMove: false };
  }
  const endings = missed.map(({ submit: { type }, latest: { state, reason } }) =>
    state === 'unknown'
      ? `what became of ${type} is unknown`
      : `${type} ended as ${state}${reason ? ` (${reason})` : ''}`,
  );
  return {
    text: `The cancel did not take effect in time: ${[...new Set(endings)].join('; ')}.`,
    mayMove: false,
  };
}
