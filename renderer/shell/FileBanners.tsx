import { CircleAlert, Hash, Info, Link2Off, LoaderCircle, TriangleAlert } from 'lucide-react';
import type { FileStatus } from '#shared/api/recordings.ts';
import { formatBytes, formatCount } from '#shared/format.ts';
import { describeFileChain } from '#shared/model/integrity-words.ts';
import { engine } from '../state/engine.ts';
import { openPaths } from '../state/open-files.ts';
import { useSource, useSourceInfo } from '../state/source.ts';
import { attempt } from '../state/studio.ts';
import { Button } from '../ui/Button.tsx';
import { Banner, inOneLine } from './Banner.tsx';

export function ReadingBanner({
  file: { phase, path, readBytes, totalBytes, problem },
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

/** What must be known before anything in a file is believed. The Source panel has the rest. */
export function FileBanners({ file }: { file: FileStatus }) {
  const { format, clipOf, skippedLines, payloads, losses, notes, phase } = file;
  const chain = describeFileChain(file);
  const dock = useSource((state) => state.dock);
  const details = <Button onClick={() => dock?.open('source')}>Details</Button>;
  const [mismatch] = payloads.mismatchedLines;
  const [skipped] = skippedLines;
  // A line that is still being written is no loss.
  const isLossy = phase !== 'following' && (skipped !== undefined || losses.length > 0);
  return (
    <>
      <ReadingBanner file={file} />
      {chain.status === 'broken' && (
        <Banner tone="fault" icon={Link2Off} title={`${chain.title}.`} actions={details} isDismissible>
          {chain.meaning}
        </Banner>
      )}
      {mismatch !== undefined && (
        <Banner
          tone="fault"
          icon={CircleAlert}
          title={`The payload in line ${mismatch} does not match its hash.`}
          actions={details}
          isDismissible
        />
      )}
      {isLossy && (
        <Banner
          tone="warn"
          icon={TriangleAlert}
          title="Part of this file could not be read."
          actions={details}
          isDismissible
        >
          {losses[0] ?? `${formatCount(skippedLines.length, 'line')}, first line ${skipped ?? ''}.`} The rest
          is shown.
        </Banner>
      )}
      {notes.length > 0 && (
        <Banner
          tone="warn"
          icon={Info}
          title="This file holds more than one run."
          actions={details}
          isDismissible
        >
          {notes.join(' ')}
        </Banner>
      )}
      {(clipOf?.format ?? format) === 'audit_record' && (
        <Banner tone="muted" icon={Hash} title="This audit record has no pictures of its own." isDismissible>
          It holds each frame’s hash. A frame is shown only if another open source has a payload with that
          hash.
        </Banner>
      )}
    </>
  );
}
