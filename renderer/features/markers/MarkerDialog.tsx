import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { formatTime } from '#shared/base/format.ts';
import { type Marker, MAX_NOTE_CHARACTERS } from '#shared/data/marker.ts';
import { closeDialogAfter, showDialog } from '../../sdk/dialog.ts';
import { engine } from '../../sdk/engine.ts';
import { infoOf, useSourceInfo } from '../../sdk/source.ts';
import { announceWhile, attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Labelled, TextInput } from '../../ui/inputs.tsx';
import { Sheet } from '../../sdk/views/Sheet.tsx';

const TYPING_PAUSE_MS = 400;

/** The note is saved as it is typed, however the dialog ends. */
export function MarkerDialog({ marker }: { marker: Marker }) {
  const { id } = useSourceInfo();
  const isOwn = marker.author === undefined;
  const [note, setNote] = useState(marker.note);
  const savedNote = useRef<string | undefined>(marker.note);
  const save = () => {
    if (savedNote.current === undefined || savedNote.current === note || !infoOf(id))
      return Promise.resolve();
    savedNote.current = note;
    return engine.setMarker(id, { ...marker, note });
  };
  const saveUnasked = useEffectEvent(() => attempt(save()));
  useEffect(() => {
    const timer = setTimeout(saveUnasked, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [note]);
  useEffect(() => () => saveUnasked(), []);
  const remove = async () => {
    savedNote.current = undefined;
    showDialog();
    await engine.removeMarker(id, marker.id);
    announceWhile(
      () => infoOf(id) !== undefined,
      `Removed the marker at ${formatTime(marker.timeNs)}.`,
      () => attempt(engine.setMarker(id, { ...marker, note })),
    );
  };
  return (
    <Sheet
      title={`Marker at ${formatTime(marker.timeNs)}`}
      verb={isOwn ? 'Save the note' : undefined}
      dismissal="Close"
      aside={<Button onClick={() => attempt(remove())}>Remove the marker</Button>}
      onSubmit={() => attempt(closeDialogAfter(save()))}
    >
      {isOwn ? (
        <Labelled label="Note">
          <TextInput value={note} maxLength={MAX_NOTE_CHARACTERS} onChange={setNote} />
        </Labelled>
      ) : (
        <>
          <p style={{ overflowWrap: 'anywhere' }}>{note}</p>
          <p className="muted">
            These are the words of the reviewer at {marker.author}. Add a marker for your own.
          </p>
        </>
      )}
      <p className="muted">Markers are kept beside the evidence, which is never changed.</p>
    </Sheet>
  );
}
