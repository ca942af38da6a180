import type { ApprovalCard } from '#shared/control/approvals/inbox.ts';
import { useQuery } from '../../sdk/query.ts';
import { ThoughtList } from '../../sdk/views/Thoughts.tsx';

/** It stands last on a card, so that an agent's text moves none of the world's facts out of sight. */
export function ClaimedReason({ card: { actionId, requester } }: { card: ApprovalCard }) {
  const story = useQuery(
    'story',
    { actionId, sessionId: requester.session },
    { on: 'control', ignoresCursor: true },
  );
  const thoughts = story?.thoughts.filter(({ kind }) => kind !== 'step' && kind !== 'log') ?? [];
  if (thoughts.length === 0) return null;
  return (
    <section className="stack" aria-label="The agent’s own claim">
      <h3 className="heading">Why · the agent’s own claim</h3>
      <p className="muted">Nobody has checked it. Only the params say what will happen.</p>
      <ThoughtList thoughts={thoughts} total={thoughts.length} />
    </section>
  );
}
