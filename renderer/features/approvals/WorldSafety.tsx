// What an approver must know of a world's e-stop and safe state.
import { useQuery } from '../../sdk/query.ts';
import { Badge, Note } from '../../ui/messages.tsx';

/** Now, wherever the cursor is. A session that is not current knows nothing. */
function useSafety() {
  const session = useQuery('moment', {}, { on: 'control', ignoresCursor: true })?.session;
  return session?.state === 'ready' || session?.state === 'active'
    ? { eStop: session.eStop, inSafeState: session.inSafeState }
    : { eStop: 'unknown', inSafeState: [] };
}

export function SafetyBadges() {
  const { eStop, inSafeState } = useSafety();
  return (
    <>
      <Badge
        tone={eStop === 'engaged' ? 'fault' : 'muted'}
        title="AWP tells of the e-stop only when it changes."
      >
        e-stop {eStop}
      </Badge>
      {inSafeState.length > 0 && <Badge tone="fault">safe state</Badge>}
    </>
  );
}

/** For a request's card, beside which there may be no room for its world's tile. */
export function SafetyNote() {
  const { eStop, inSafeState } = useSafety();
  if (eStop === 'engaged') return <Note tone="fault">The world’s e-stop is engaged.</Note>;
  return inSafeState.length > 0 && <Note tone="fault">Safe state: {inSafeState.join(', ')}.</Note>;
}
