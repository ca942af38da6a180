import { formatBytes, formatCount, formatDuration } from '#shared/base/format.ts';
import { isForeign, isLog, type FileStatus } from '#shared/data/file-status.ts';
import { describeClass, describeFileChain } from '#shared/model/integrity-words.ts';
import { goTo } from '../../sdk/cursor.ts';
import { query } from '../../sdk/query.ts';
import { useManifest, useSession, useSource, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Facts, Note } from '../../ui/messages.tsx';

const LISTED_LINES = 12;
const CHAIN_TONES = { intact: 'good', broken: 'fault', absent: 'muted' } as const;
const when = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

function Lines({ lines }: { lines: number[] }) {
  const { id } = useSourceInfo();
  const goToLine = async (line: number) => {
    const [place] = (await query(id, 'places', { text: `line ${line}` }, 'live')).places;
    if (place) goTo(id, place);
  };
  return (
    <div className="row" style={{ flexWrap: 'wrap', gap: 4 }}>
      {lines.slice(0, LISTED_LINES).map((line) => (
        <Button key={line} onClick={() => attempt(goToLine(line))}>
          line {line}
        </Button>
      ))}
      {lines.length > LISTED_LINES && <span className="muted">and more</span>}
    </div>
  );
}

function Soundness({ file }: { file: FileStatus }) {
  const { clipOf, phase, chain, payloads, skippedLines, losses, notes } = file;
  const { status, title, meaning } = describeFileChain(file);
  const isPartial = phase !== 'read' && phase !== 'following';
  return (
    <>
      {(isLog(file) || clipOf) && (
        <Note tone={CHAIN_TONES[status]}>
          <strong>
            {title}
            {isPartial && chain.status === 'intact' && ', as far as it was read'}
          </strong>
          <p>{meaning}</p>
          {chain.line !== undefined && <Lines lines={[chain.line]} />}
        </Note>
      )}
      {payloads.mismatchedLines.length > 0 ? (
        <Note tone="fault">
          <strong>Payloads that do not match their hashes</strong>
          <Lines lines={payloads.mismatchedLines} />
        </Note>
      ) : (
        payloads.checked > 0 && (
          <Note tone="good">{formatCount(payloads.checked, 'payload')} checked; each matches its hash.</Note>
        )
      )}
      {skippedLines.length > 0 && (
        <Note tone="warn">
          <strong>Lines that could not be read</strong>
          <Lines lines={skippedLines} />
        </Note>
      )}
      {[...losses, ...notes].map((sentence) => (
        <Note key={sentence} tone="warn">
          {sentence}
        </Note>
      ))}
    </>
  );
}

/** What kind of evidence this is, what it cannot show, and whether it is sound. */
export default function SourcePanel() {
  const { file } = useSourceInfo();
  const world = useManifest()?.world;
  const session = useSession();
  const { fromNs = 0, toNs = 0, wall } = useSource(({ extent }) => extent) ?? {};
  const { title, limits } = describeClass(file ?? {});
  return (
    <div className="fill scroll stack" style={{ padding: 12, overflowWrap: 'anywhere' }} tabIndex={0}>
      <strong>{isForeign(file) ? world?.name : title}</strong>
      <p className="muted">{limits}</p>
      {file && <Soundness file={file} />}
      <Facts
        facts={{
          ...(isForeign(file)
            ? { 'Written by': world?.version || undefined }
            : { World: world && `${world.name} ${world.version}` }),
          Agent: session?.agent,
          Session: session?.id ? <code>{session.id}</code> : undefined,
          Began: wall && when.format(wall.zeroMs + fromNs / 1e6),
          Length: formatDuration(toNs - fromNs),
          Size: file && formatBytes(file.totalBytes),
          File: file && <code>{file.path}</code>,
        }}
      />
    </div>
  );
}
