import { FileQuestion } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { FileStatus } from '#shared/data/file-status.ts';
import { useSource } from '../../sdk/source.ts';
import { Empty, Loading } from '../../ui/messages.tsx';
import { ReadingBanner } from './FileBanners.tsx';
import { useInitialCursor } from './use-initial-cursor.ts';

/** A file can be used once its first session has been read, since the panels are laid out from that. */
export function FileScreen({ file, children }: { file: FileStatus; children: ReactNode }) {
  useInitialCursor();
  const { phase, format, problem } = file;
  const hasSession = useSource(
    ({ moment, preferences }) => moment?.session !== undefined && preferences !== undefined,
  );
  const isPlaced = useSource(
    ({ hasInitialCursor, cursor, moment }) =>
      moment !== undefined && (hasInitialCursor === true || cursor !== 'live'),
  );
  // The reading may end before a place is chosen, and panels that left meanwhile would drop the user's keys.
  const [wasShownEarly, setShownEarly] = useState(false);
  if ((phase === 'reading' || file.sessions?.isLoading) && hasSession && !wasShownEarly) setShownEarly(true);
  if (problem && !format)
    return (
      <Empty icon={FileQuestion} title={problem.title}>
        {problem.detail} {problem.advice}
      </Empty>
    );
  if (wasShownEarly || isPlaced) return children;
  return (
    <>
      <ReadingBanner file={file} />
      <Loading>Opening…</Loading>
    </>
  );
}
