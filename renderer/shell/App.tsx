import './shell.css';
import { Unplug } from 'lucide-react';
import { useLayoutEffect } from 'react';
import { rememberPlace } from '../state/place-memory.ts';
import { SourceContext } from '../state/source.ts';
import { useStudio } from '../state/studio.ts';
import { Empty, Loading } from '../ui/messages.tsx';
import { ApproveScreen } from './approve/ApproveScreen.tsx';
import { Boundary } from './Boundary.tsx';
import { CommandSurfaces } from './CommandSurfaces.tsx';
import { Dialogs } from './dialogs/Dialogs.tsx';
import { FileDrop } from './FileDrop.tsx';
import { QuestionDialog } from './QuestionDialog.tsx';
import { SourceView } from './SourceView.tsx';
import { StartScreen } from './start/StartScreen.tsx';
import { StudioBanners } from './StudioBanners.tsx';
import { InterventionBanners } from './tap/InterventionBanners.tsx';
import { TapScreen } from './tap/TapScreen.tsx';
import { TitleBar } from './TitleBar.tsx';
import { Toasts } from './Toasts.tsx';

rememberPlace();

export function App() {
  const engine = useStudio((studio) => studio.engine);
  const activeId = useStudio((studio) => studio.activeId);
  const isApproving = useStudio((studio) => studio.isApproving);
  const isEngineLost = useStudio((studio) => studio.isEngineLost);
  const source = engine?.sources.find(({ id }) => id === activeId);
  const tap = engine?.taps.find(({ id }) => id === activeId);

  useLayoutEffect(() => {
    document.documentElement.dataset.theme = engine?.theme ?? 'system';
  }, [engine?.theme]);

  if (isEngineLost) {
    return (
      <Empty icon={Unplug} title="The connection to the studio was lost">
        If the studio still runs, it cancels the actions started from this page; if not, each world’s watchdog
        stops them. Reload the page; if <code>awp-studio serve</code> was restarted, open the new address that
        it printed.
      </Empty>
    );
  }
  if (!engine) return <Loading>Starting…</Loading>;
  return (
    <SourceContext value={source}>
      <div className="app">
        <TitleBar engine={engine} source={source} />
        <StudioBanners engine={engine} isAtStart={!isApproving && !source && !tap} />
        <InterventionBanners sources={engine.sources} taps={engine.taps} />
        <Boundary key={isApproving ? 'approve' : activeId}>
          {isApproving ? (
            <ApproveScreen studio={engine} />
          ) : source ? (
            <SourceView />
          ) : tap ? (
            <TapScreen tap={tap} sources={engine.sources} />
          ) : (
            <StartScreen engine={engine} />
          )}
        </Boundary>
      </div>
      <CommandSurfaces />
      <QuestionDialog />
      <Dialogs />
      <FileDrop />
      <Toasts />
    </SourceContext>
  );
}
