import { Hand, WifiOff } from 'lucide-react';
import type { DutyState } from '#shared/api/duty.ts';
import { showApprovals } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { useAttention } from './use-attention.ts';

/** In the title bar whenever the inbox needs the operator, whatever is on screen. */
export function ApprovalsButton({ duty }: { duty: DutyState }) {
  useAttention(duty);
  const isOffline = duty.worlds.some(({ phase }) => phase === 'offline');
  if (!isOffline && duty.cards.length === 0) return null;
  return (
    <Button
      className="toned"
      data-tone={isOffline ? 'fault' : 'warn'}
      icon={isOffline ? WifiOff : Hand}
      onClick={showApprovals}
    >
      {isOffline ? 'Inbox offline' : 'Approvals'}
      {duty.cards.length > 0 && ` (${duty.cards.length})`}
    </Button>
  );
}
