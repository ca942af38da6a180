import { Link } from 'lucide-react';
import type { SourceInfo } from '#shared/api/engine.ts';
import { cursorNs } from '../../sdk/cursor.ts';
import { engine } from '../../sdk/engine.ts';
import type { Feature } from '../../sdk/feature.ts';
import { sourceState, useSourceInfo } from '../../sdk/source.ts';
import { announce, attempt } from '../../sdk/studio.ts';
import { IconButton } from '../../ui/Button.tsx';
import { FetchLinkDialog } from './FetchLinkDialog.tsx';
import { LinkReceiver } from './LinkReceiver.tsx';

async function copyLink({ id, file }: SourceInfo): Promise<void> {
  const state = sourceState(id);
  const { range, selectedAction: action } = state;
  const moment = { atNs: cursorNs(state), range, action, session: file?.sessions?.shown?.ref };
  await navigator.clipboard.writeText(await engine.linkTo(id, moment));
  if (file?.isPrivate)
    announce('Link copied, without the key in the file’s URL. It works where the file is open.');
  else announce(file ? 'Link copied.' : 'Link copied. It leads to the recording on this machine.');
}

function CopyLinkButton() {
  const source = useSourceInfo();
  return <IconButton icon={Link} label="Copy link" onClick={() => attempt(copyLink(source))} />;
}

export const links: Feature = {
  commands: {
    Time: ({ source, dock }) => [
      {
        id: 'copy-link',
        title: 'Copy link',
        keywords: 'share moment range url',
        run: source && dock && (() => copyLink(source)),
      },
    ],
  },
  dialogs: { fetchLink: { View: (props) => <FetchLinkDialog key={props.address} {...props} /> } },
  timelineTools: CopyLinkButton,
  overlays: LinkReceiver,
};
