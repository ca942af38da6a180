import { Eye } from 'lucide-react';
import type { SourceInfo } from '#shared/api/engine.ts';
import { formatDuration } from '#shared/base/format.ts';
import { isBound } from '../../sdk/sessions.ts';
import { useLiveSource, useSession, useSource } from '../../sdk/source.ts';
import { Badge } from '../../ui/messages.tsx';
import { PHASE_LOOK } from '../../ui/phase-look.ts';

export function SessionStatus({ source }: { source: SourceInfo }) {
  const session = useSession();
  const rtt = useSource(({ moment }) => moment?.rttNs && formatDuration(moment.rttNs));
  const { phase } = useLiveSource().status;
  const isAgent = isBound(source);
  const isOpen = phase === 'open' || phase === 'resuming';
  const facts = session && isOpen ? [isAgent ? 'Agent' : 'Observer', session.mode, session.state] : [];
  return (
    <>
      <span className="row grow" data-testid="session-status">
        <span className="toned" data-tone={PHASE_LOOK[phase].tone} role="status">
          {PHASE_LOOK[phase].label}
        </span>
        <span className="muted clip">{facts.join(' · ')}</span>
        {session && phase === 'open' && rtt && <span className="muted round-trip">RTT {rtt}</span>}
      </span>
      {session && isOpen && !isAgent && (
        <Badge icon={Eye} title="AWP lets an observer stop nothing.">
          <span className="clip">Observing: this world cannot be stopped from here</span>
        </Badge>
      )}
    </>
  );
}
