import { isForeign, type FileStatus } from '#shared/data/file-status.ts';
import { describeClass, describeFileChain } from '#shared/model/integrity-words.ts';
import { useSession, useSource } from '../../sdk/source.ts';
import { Badge } from '../../ui/messages.tsx';
import { SessionPicker } from './SessionPicker.tsx';

export function FileFacts({ file }: { file: FileStatus }) {
  const { format, phase } = file;
  const world = useSource((state) => state.world?.manifest.world.name);
  const mode = useSession()?.mode;
  const [kind, chain] = [describeClass(file), describeFileChain(file)];
  const isJudged =
    chain.status === 'broken' || (chain.status === 'intact' && (phase === 'read' || phase === 'following'));
  return (
    <>
      {file.sessions && <SessionPicker sessions={file.sessions} />}
      <span className="row grow" data-testid="session-status">
        {format && <span title={kind.limits}>{isForeign(file) ? world : kind.title}</span>}
        {!isForeign(file) && <span className="muted clip">{[world, mode].filter(Boolean).join(' · ')}</span>}
      </span>
      {isJudged && (
        <Badge tone={chain.status === 'intact' ? 'good' : 'fault'} title={chain.meaning}>
          {chain.title}
        </Badge>
      )}
    </>
  );
}
