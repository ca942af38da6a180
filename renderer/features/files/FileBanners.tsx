import { CircleAlert, Hash, Info, Link2Off, LoaderCircle, TriangleAlert } from 'lucide-react';
import { formatBytes } from '#shared/base/format.ts';
import type { FileStatus } from '#shared/data/file-status.ts';
import { fileWarnings } from '#shared/model/file-warnings.ts';
import { engine } from '../../sdk/engine.ts';
import { openPaths } from '../../sdk/open-files.ts';
import { useSource, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Banner, inOneLine } from '../../ui/Banner.tsx';

export function ReadingBanner({
  file: { phase, path, readBytes, totalBytes, problem, sessions },
}: {
  file: FileStatus;
}) {
  const { id } = useSourceInfo();
  const amount = `${formatBytes(readBytes)} of ${formatBytes(totalBytes)}`;
  const again = <Button onClick={() => attempt(openPaths([path]))}>Read it again</Button>;
  if (phase === 'reading') {
    const actions = (
      <>
        <progress value={readBytes} max={totalBytes} aria-label="Indexing progress" />
        <Button onClick={() => attempt(engine.stopReading(id))}>Stop</Button>
      </>
    );
    return (
      <Banner tone="accent" icon={LoaderCircle} title={`Indexing: ${amount}.`} actions={actions}>
        What has been read can be used already.
      </Banner>
    );
  }
  if (sessions?.isLoading)
    return (
      <Banner tone="accent" icon={LoaderCircle} title="Gathering this session’s records.">
        What has been gathered can be used already.
      </Banner>
    );
  if (phase === 'stopped')
    return (
      <Banner tone="warn" icon={TriangleAlert} title={`Indexing was stopped at ${amount}.`} actions={again}>
        The rest is neither shown nor checked.
      </Banner>
    );
  return (
    problem && (
      <Banner tone="fault" icon={CircleAlert} title={`${problem.title}.`} actions={again}>
        {inOneLine(problem)}
      </Banner>
    )
  );
}

const WARNING_LOOKS = {
  chain: { tone: 'fault', icon: Link2Off },
  payload: { tone: 'fault', icon: CircleAlert },
  loss: { tone: 'warn', icon: TriangleAlert },
  note: { tone: 'warn', icon: Info },
} as const;

/** The Source panel has the rest. */
export function FileBanners() {
  const { file } = useSourceInfo();
  const dock = useSource((state) => state.dock);
  if (!file) return null;
  const { format, clipOf } = file;
  const details = <Button onClick={() => dock?.open('source')}>Details</Button>;
  return (
    <>
      <ReadingBanner file={file} />
      {fileWarnings(file).map(({ kind, title, text }) => (
        <Banner key={title} {...WARNING_LOOKS[kind]} title={title} actions={details} isDismissible>
          {text}
        </Banner>
      ))}
      {(clipOf?.format ?? format) === 'audit_record' && (
        <Banner tone="muted" icon={Hash} title="This audit record has no pictures of its own." isDismissible>
          It holds each frame’s hash. A frame is shown only if another open source has a payload with that
          hash.
        </Banner>
      )}
    </>
  );
}
