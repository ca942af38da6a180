// What an approver must know of a world's e-stop and safe state.
import { useQuery } from '../../state/query.ts';
import { Badge, Note } from '../../ui/messages.tsx';

/** Now, wherever the cursor is. A session that is not current knows nothing. */
function useSafety() {
  const session = useQuery('moment', {}, { on: 'control', ignoresCursor: true })?.session;
  return session?.state === 'ready' || session?.state === 'active'
    ? { eStop: session.eStop, isInSafeState: session.inSafeState.length > 0 }
    : { eStop: 'unknown', isInSafeState: false };
}

export function SafetyBadges() {
  const { eStop, isInSafeState } = useSafety();
  return (
    <>
      <Badge
        tone={eStop === 'engaged' ? 'fault' : 'muted'}
        title="AWP tells of the e-stop only when it changes."
      >
        e-stop {eStop}
      </Badge>
      {isInSafeState && <Badge tone="fault">safe state</Badge>}
    </>
  );
}

/** For a request's card, beside which there may be no room for its world's tile. */
export function SafetyNote() {
  const { eStop, isInSafeState } = useSafety();
  if (eStop === 'engaged') return <Note tone="fault">The world’s e-stop is engaged.</Note>;
  return isInSafeState && <Note tone="fault">The world is in its safe state.</Note>;
}
