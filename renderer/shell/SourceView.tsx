import { FileQuestion } from 'lucide-react';
import { useState } from 'react';
import type { FileStatus } from '#shared/api/recordings.ts';
import type { Problem } from '#shared/base/problem.ts';
import { useMomentSync } from '../state/moment.ts';
import { useSource, useSourceInfo, workspaceOf } from '../state/source.ts';
import { Empty, Loading } from '../ui/messages.tsx';
import { Banners } from './Banners.tsx';
import { ReadingBanner } from './FileBanners.tsx';
import { Workspace } from './dock/Workspace.tsx';
import { SetupScreen } from './start/SetupScreen.tsx';
import { SessionlessAgent } from './tap/SessionlessAgent.tsx';
import { Timeline } from './timeline/Timeline.tsx';
import { useFirstPlace } from './use-first-place.ts';

/** Trying again would not mend these, so the user gets the address form back. */
const ADDRESS_PROBLEMS: (Problem['kind'] | undefined)[] = [
  'unauthorized',
  'bad-certificate',
  'not-awp',
  'invalid-manifest',
];

function Workbench() {
  const source = useSourceInfo();
  const workspace = useSource((state) => workspaceOf(source, state));
  const isPast = useSource(({ cursor }) => cursor !== 'live' && !source.file);
  return (
    <>
      <Banners />
      <main className="fill workspace" data-past={isPast}>
        <Workspace key={workspace} name={workspace} />
      </main>
      <Timeline />
    </>
  );
}

/** A file can be used once its first session has been read, since the panels are laid out from that. */
function FileView({ file }: { file: FileStatus }) {
  useFirstPlace();
  const { phase, format, problem } = file;
  const hasSession = useSource(
    ({ moment, preferences }) => moment?.session !== undefined && preferences !== undefined,
  );
  const isPlaced = useSource(
    ({ hasFirstPlace, cursor, moment }) =>
      moment !== undefined && (hasFirstPlace === true || cursor !== 'live'),
  );
  // The reading may end before a place is chosen, and panels that left meanwhile would drop the user's keys.
  const [wasShownEarly, setShownEarly] = useState(false);
  if (phase === 'reading' && hasSession && !wasShownEarly) setShownEarly(true);
  if (problem && !format)
    return (
      <Empty icon={FileQuestion} title={problem.title}>
        {problem.detail} {problem.advice}
      </Empty>
    );
  if (wasShownEarly || isPlaced) return <Workbench />;
  return (
    <>
      <ReadingBanner file={file} />
      <Loading>Opening…</Loading>
    </>
  );
}

/** One world: its set-up until a session opens, and its workspace from then on, also after that session ends. */
function WorldView() {
  const { status, choices, opensAtOnce } = useSourceInfo();
  const isReady = useSource(
    ({ moment, preferences, cursor }) =>
      preferences !== undefined && (moment?.session !== undefined || cursor !== 'live'),
  );

  if (opensAtOnce && !choices) return <Loading>Connecting…</Loading>;
  const isChoosing = !opensAtOnce && (status.phase === 'negotiated' || status.phase === 'opening');
  const needsNewAddress = status.phase === 'failed' && ADDRESS_PROBLEMS.includes(status.problem?.kind);
  if (!choices || isChoosing || needsNewAddress) return <SetupScreen />;
  return isReady ? <Workbench /> : <Loading>Opening…</Loading>;
}

/** Another program's agent. Its world's manifest may be invalid, so the panels do not wait for one. */
function TappedView() {
  const isReady = useSource(({ moment, cursor }) => moment?.session !== undefined || cursor !== 'live');
  const isKnown = useSource(({ moment }) => moment !== undefined);
  if (isReady) return <Workbench />;
  return isKnown ? <SessionlessAgent /> : <Loading>Opening…</Loading>;
}

export function SourceView() {
  useMomentSync();
  const { file, tap } = useSourceInfo();
  if (tap) return <TappedView />;
  return file ? <FileView file={file} /> : <WorldView />;
}
