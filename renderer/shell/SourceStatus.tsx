import { Eye } from 'lucide-react';
import type { SourceInfo } from '#shared/api/engine.ts';
import type { FileStatus } from '#shared/api/recordings.ts';
import { formatDuration } from '#shared/base/format.ts';
import { describeClass, describeFileChain } from '#shared/model/integrity-words.ts';
import { isBound } from '../state/sessions.ts';
import { useSession, useSource } from '../state/source.ts';
import { Badge } from '../ui/messages.tsx';
import { PHASE_LOOK } from './phase-look.ts';

export function SessionStatus({ source }: { source: SourceInfo }) {
  const session = useSession();
  const rtt = useSource(({ moment }) => moment?.rttNs && formatDuration(moment.rttNs));
  const { phase } = source.status;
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

export function FileFacts({ file }: { file: FileStatus }) {
  const { format, phase } = file;
  const world = useSource((state) => state.world?.manifest.world.name);
  const mode = useSession()?.mode;
  const [kind, chain] = [describeClass(file), describeFileChain(file)];
  const isJudged =
    chain.status === 'broken' || (chain.status === 'intact' && (phase === 'read' || phase === 'following'));
  return (
    <>
      <span className="row grow" data-testid="session-status">
        {format && <span title={kind.limits}>{kind.title}</span>}
        <span className="muted clip">{[world, mode].filter(Boolean).join(' · ')}</span>
      </span>
      {isJudged && (
        <Badge tone={chain.status === 'intact' ? 'good' : 'fault'} title={chain.meaning}>
          {chain.title}
        </Badge>
      )}
    </>
  );
}
