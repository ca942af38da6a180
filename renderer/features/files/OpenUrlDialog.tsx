import { useState, useTransition } from 'react';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { isUrl } from '#shared/base/remote-address.ts';
import { closeDialogAfter } from '../../sdk/dialog.ts';
import { openPaths } from '../../sdk/open-files.ts';
import { Sheet } from '../../sdk/views/Sheet.tsx';
import { Labelled, TextInput } from '../../ui/inputs.tsx';
import { ProblemNote } from '../../ui/messages.tsx';

export function OpenUrlDialog() {
  const [typed, setTyped] = useState('');
  const [problem, setProblem] = useState<Problem>();
  const [isOpening, start] = useTransition();
  const url = typed.trim();
  const open = () => {
    setProblem(undefined);
    start(() => closeDialogAfter(openPaths([url])).catch((error: unknown) => setProblem(toProblem(error))));
  };
  return (
    <Sheet
      title="Open a recording or log by URL"
      verb={isOpening ? 'Opening…' : 'Open'}
      isReady={!isOpening && isUrl(url)}
      onSubmit={open}
    >
      <Labelled label="URL">
        <TextInput placeholder="https://example.com/run.mcap" value={typed} onChange={setTyped} />
      </Labelled>
      <p className="muted">
        It may begin with https://, http:// or s3://. A URL with a query or a password is not remembered.
      </p>
      {problem && <ProblemNote problem={problem} />}
    </Sheet>
  );
}
