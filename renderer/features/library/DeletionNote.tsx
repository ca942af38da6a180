import { useEffect, useEffectEvent, useState } from 'react';
import type { Deletion, LibraryChange } from '#shared/api/recordings.ts';
import { formatBytes, formatCount } from '#shared/base/format.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt } from '../../sdk/studio.ts';
import { Note } from '../../ui/messages.tsx';

/** What a change would delete. Nothing until that is known for this very change; `revision` asks again. */
export function useDeletion(change: LibraryChange | undefined, revision?: unknown): Deletion | undefined {
  const key = JSON.stringify(change);
  const [answer, setAnswer] = useState<{ key: string; deletion: Deletion }>();
  const ask = useEffectEvent(async () => change && { key, deletion: await engine.previewDeletion(change) });
  useEffect(() => {
    let isCurrent = true;
    attempt(ask().then((asked) => isCurrent && setAnswer(asked)));
    return () => void (isCurrent = false);
  }, [key, revision]);
  return answer && answer.key === key ? answer.deletion : undefined;
}

export const describeMarkers = (markers: number) =>
  `${formatCount(markers, 'marker')} ${markers === 1 ? 'points' : 'point'} into that.`;

export function DeletionNote({ deletion, subject }: { deletion: Deletion | undefined; subject: string }) {
  if (!deletion || deletion.bytes === 0) return null;
  const { bytes, whole, shortened, markers } = deletion;
  const parts = [
    whole > 0 && formatCount(whole, 'whole recording'),
    shortened > 0 && `the start of ${formatCount(shortened, 'recording')}`,
  ];
  return (
    <Note tone="warn">
      <p>
        {subject} deletes {formatBytes(bytes)} now: {parts.filter(Boolean).join(' and ')}.{' '}
        {markers > 0 && describeMarkers(markers)}
      </p>
    </Note>
  );
}
