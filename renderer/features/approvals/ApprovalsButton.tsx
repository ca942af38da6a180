import { Hand, WifiOff } from 'lucide-react';
import type { ApprovalsState } from '#shared/api/approver.ts';
import { showApprovals } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { useAttention } from './use-attention.ts';

/** In the title bar whenever the inbox needs the operator, whatever is on screen. */
export function ApprovalsButton({ approvals }: { approvals: ApprovalsState }) {
  useAttention(approvals);
  const isOffline = approvals.worlds.some(({ phase }) => phase === 'offline');
  if (!isOffline && approvals.cards.length === 0) return null;
  return (
    <Button
      className="toned"
      data-tone={isOffline ? 'fault' : 'warn'}
      icon={isOffline ? WifiOff : Hand}
      onClick={showApprovals}
    >
      {isOffline ? 'Inbox offline' : 'Approvals'}
      {approvals.cards.length > 0 && ` (${approvals.cards.length})`}
    </Button>
  );
}
