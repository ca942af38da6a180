import { ListChecks } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { GAME_EXTENSION } from '#shared/awp/game-extension.ts';
import { formatCount } from '#shared/base/format.ts';
import { useQuery } from '../../sdk/query.ts';
import { patchSource, sourceState, useManifest, useSource, useSourceInfo } from '../../sdk/source.ts';
import { Button } from '../../ui/Button.tsx';
import { Empty } from '../../ui/messages.tsx';
import { ActionCard } from './ActionCard.tsx';

const PAGE_ACTIONS = 50;

export function ActionList({ isOwn, isObserver }: { isOwn: boolean; isObserver?: boolean }) {
  const { id, file } = useSourceInfo();
  const [limit, setLimit] = useState(PAGE_ACTIONS);
  // Only an order to a game shows params on its card.
  const withParams = useManifest()?.extensions?.[GAME_EXTENSION] !== undefined;
  const { total = 0, actions = [] } = useQuery('actions', { limit, withParams }, { on: 'control' }) ?? {};
  // A file is at its end only until its cursor has been placed.
  const isLive = useSource(
    ({ cursor, hasInitialCursor }) => cursor === 'live' && (!file || hasInitialCursor === true),
  );

  // What has just been sent is what the user wants to see, but an agent must not take away what they have picked.
  const newest = isLive ? actions.at(-1) : undefined;
  const [submittedNs, actionId] = [newest?.submittedNs, newest?.submit.action_id];
  const followedNs = useRef<number>(undefined);
  useEffect(() => {
    if (submittedNs === undefined || actionId === undefined) return;
    const selectedNs = sourceState(id).selectedAction?.submittedNs;
    if (!isOwn && selectedNs !== undefined && selectedNs !== followedNs.current) return;
    followedNs.current = submittedNs;
    patchSource(id, { selectedAction: { submittedNs, id: actionId } });
  }, [id, isOwn, submittedNs, actionId]);

  if (total === 0 && isOwn) return !isObserver && <p className="muted no-actions">No actions yet</p>;
  if (total === 0)
    return (
      <Empty icon={ListChecks} title="No actions yet">
        The agent had sent none by this time.
      </Empty>
    );
  return (
    <div className="fill scroll action-list">
      <ol aria-label="Sent actions">
        {actions.toReversed().map((action) => (
          <ActionCard key={action.submittedNs} action={action} />
        ))}
      </ol>
      {total > limit && (
        <Button look="quiet" onClick={() => setLimit(limit + PAGE_ACTIONS)}>
          Show more of {formatCount(total - limit, 'older action')}
        </Button>
      )}
    </div>
  );
}
