import { useState, useTransition } from 'react';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { isRemote } from '#shared/base/remote-address.ts';
import { closeDialogAfter, type DialogProps } from '../../sdk/dialog.ts';
import { showMoment } from '../../sdk/links.ts';
import { openPaths } from '../../sdk/open-files.ts';
import { attempt } from '../../sdk/studio.ts';
import { Sheet } from '../../sdk/views/Sheet.tsx';
import { ProblemNote } from '../../ui/messages.tsx';

function consequenceOf(address: string): string {
  if (/^s3:/i.test(address)) return 'The requests will be signed with your AWS keys, if you have any.';
  return isRemote(address)
    ? 'That server will learn that you opened the link.'
    : 'It is outside your own folders, and may be on another machine.';
}

export function FetchLinkDialog({ address, moment }: DialogProps['fetchLink']) {
  const [problem, setProblem] = useState<Problem>();
  const [isOpening, start] = useTransition();
  const open = async () => {
    for (const id of await openPaths([address])) attempt(showMoment(id, moment));
  };
  return (
    <Sheet
      title={isRemote(address) ? 'Fetch the file of this link?' : 'Read the file of this link?'}
      verb={isOpening ? 'Opening…' : 'Open'}
      isReady={!isOpening}
      onSubmit={() =>
        start(() => closeDialogAfter(open()).catch((error: unknown) => setProblem(toProblem(error))))
      }
    >
      <code style={{ overflow: 'auto', overflowWrap: 'anywhere', maxHeight: '8lh' }}>{address}</code>
      <p className="muted">{consequenceOf(address)}</p>
      {problem && <ProblemNote problem={problem} />}
    </Sheet>
  );
}
