import { use, useState, useTransition } from 'react';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { isUrl } from '#shared/base/remote-address.ts';
import { isMomentLink } from '#shared/data/moment-link.ts';
import { closeDialogAfter } from '../../sdk/dialog.ts';
import { openLink } from '../../sdk/links.ts';
import { openPaths } from '../../sdk/open-files.ts';
import { SourceContext } from '../../sdk/source.ts';
import { Sheet } from '../../sdk/views/Sheet.tsx';
import { Checkbox, Labelled, TextInput } from '../../ui/inputs.tsx';
import { ProblemNote } from '../../ui/messages.tsx';

export function OpenUrlDialog() {
  const [typed, setTyped] = useState('');
  const [problem, setProblem] = useState<Problem>();
  const [isOpening, start] = useTransition();
  const [isBeside, setBeside] = useState(false);
  const [source, url] = [use(SourceContext), typed.trim()];
  const open = () => {
    setProblem(undefined);
    const opening = isMomentLink(url) ? openLink(url) : openPaths([url], isBeside ? source?.id : undefined);
    start(() => closeDialogAfter(opening).catch((error: unknown) => setProblem(toProblem(error))));
  };
  return (
    <Sheet
      title="Open a recording or log by URL"
      verb={isOpening ? 'Opening…' : 'Open'}
      isReady={!isOpening && (isUrl(url) || isMomentLink(url))}
      onSubmit={open}
    >
      <Labelled label="URL">
        <TextInput placeholder="https://example.com/run.mcap" value={typed} onChange={setTyped} />
      </Labelled>
      {source && !isMomentLink(url) && (
        <Checkbox checked={isBeside} onChange={setBeside}>
          Add it to the timeline of {source.name}
        </Checkbox>
      )}
      <p className="muted">
        It may begin with https://, http://, s3:// or awp-studio://. A URL with a query or a password is not
        remembered.
      </p>
      {problem && <ProblemNote problem={problem} />}
    </Sheet>
  );
}
