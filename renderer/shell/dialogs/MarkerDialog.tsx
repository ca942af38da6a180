import { useState } from 'react';
import { MAX_NOTE_CHARACTERS, type Marker } from '#shared/api/recordings.ts';
import { formatTime } from '#shared/format.ts';
import { showDialog } from '../../state/dialog.ts';
import { engine } from '../../state/engine.ts';
import { useSourceInfo } from '../../state/source.ts';
import { attempt } from '../../state/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Labelled, TextInput } from '../../ui/inputs.tsx';
import { Sheet } from './Sheet.tsx';

export function MarkerDialog({ marker }: { marker: Marker }) {
  const { id } = useSourceInfo();
  const [note, setNote] = useState(marker.note);
  const closeAfter = (change: Promise<void>) => attempt(change.then(() => showDialog()));
  return (
    <Sheet
      title={`Marker at ${formatTime(marker.timeNs)}`}
      verb="Save the note"
      dismissal="Close"
      aside={
        <Button onClick={() => closeAfter(engine.removeMarker(id, marker.id))}>Remove the marker</Button>
      }
      onSubmit={() => closeAfter(engine.setMarker(id, { ...marker, note }))}
    >
      <Labelled label="Note">
        <TextInput value={note} maxLength={MAX_NOTE_CHARACTERS} onChange={setNote} />
      </Labelled>
      <p className="muted">Markers are kept beside the evidence, which is never changed.</p>
    </Sheet>
  );
}
