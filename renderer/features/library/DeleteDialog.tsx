import type { LibraryEntry } from '#shared/api/recordings.ts';
import { formatBytes } from '#shared/base/format.ts';
import { closeDialogAfter } from '../../sdk/dialog.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt, useStudio } from '../../sdk/studio.ts';
import { describeMarkers, useDeletion } from './DeletionNote.tsx';
import { Sheet } from '../../sdk/views/Sheet.tsx';

export function DeleteDialog({ entry: { id, path, keptAs, world, bytes } }: { entry: LibraryEntry }) {
  const deletion = useDeletion({ kind: 'delete', recordingId: id });
  const isOpen = useStudio((studio) => studio.engine?.sources.some(({ file }) => file?.path === path));
  return (
    <Sheet
      title={
        keptAs === undefined ? `Delete this recording${world ? ` of ${world}` : ''}?` : `Delete “${keptAs}”?`
      }
      verb="Delete"
      isFinal
      isReady={deletion !== undefined}
      onSubmit={() => attempt(closeDialogAfter(engine.deleteRecording(id)))}
    >
      <p>
        That frees {formatBytes(deletion?.bytes ?? bytes)}, and cannot be undone.{' '}
        {deletion && deletion.markers > 0 && `${describeMarkers(deletion.markers)} `}
        {isOpen && 'It is open, and its tab will close.'}
      </p>
    </Sheet>
  );
}
