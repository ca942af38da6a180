import { useState, useTransition } from 'react';
import { closeDialogAfter } from '../../sdk/dialog.ts';
import { engine } from '../../sdk/engine.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { announce, reportProblem } from '../../sdk/studio.ts';
import { Labelled, TextInput } from '../../ui/inputs.tsx';
import { Sheet } from '../../sdk/views/Sheet.tsx';
import { useRangeChoice } from '../../sdk/views/use-range-choice.tsx';

export function KeepDialog() {
  const { id, name: sourceName, file } = useSourceInfo();
  const [name, setName] = useState(sourceName);
  const [range, rangeControl] = useRangeChoice();
  const [isKeeping, start] = useTransition();
  const done = () => {
    announce(`Kept in the library as “${name.trim()}”.`);
  };
  const keep = () =>
    start(() => closeDialogAfter(engine.keep(id, name.trim(), range)).then(done, reportProblem));
  return (
    <Sheet
      title="Keep in the library"
      verb={isKeeping ? 'Keeping…' : 'Keep'}
      isReady={!isKeeping && name.trim() !== ''}
      onSubmit={keep}
    >
      <Labelled label="Name">
        <TextInput value={name} maxLength={200} onChange={setName} />
      </Labelled>
      {rangeControl}
      <p className="muted">
        {!range && !file && 'What is still to come is kept too. '}A kept recording is never deleted to make
        room.
      </p>
    </Sheet>
  );
}
