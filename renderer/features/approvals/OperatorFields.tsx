import { useState } from 'react';
import type { ApprovalsState } from '#shared/api/approver.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt } from '../../sdk/studio.ts';
import { Checkbox, Labelled, TextInput } from '../../ui/inputs.tsx';

export function OperatorFields({ operator, hasSound }: ApprovalsState) {
  const [typed, setTyped] = useState<string>();
  // A decision by keyboard can follow the last letter, with the focus still here.
  const rename = (text: string) => {
    setTyped(text);
    if (text.trim() !== '') attempt(engine.setOperator({ operator: text.trim() }));
  };
  return (
    <>
      <Labelled label="Deciding as">
        <TextInput
          value={typed ?? operator}
          maxLength={80}
          onChange={rename}
          onBlur={() => setTyped(undefined)}
        />
      </Labelled>
      <Checkbox checked={hasSound} onChange={(isOn) => attempt(engine.setOperator({ hasSound: isOn }))}>
        Play a sound with each alert
      </Checkbox>
    </>
  );
}
