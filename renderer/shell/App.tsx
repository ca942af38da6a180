import './shell.css';
import { Unplug } from 'lucide-react';
import { useLayoutEffect } from 'react';
import { restoreView } from '../sdk/restore-view.ts';
import { Slot } from '../sdk/registry.tsx';
import { shownSessionOf, SourceContext } from '../sdk/source.ts';
import { useStudio } from '../sdk/studio.ts';
import { Empty, Loading } from '../ui/messages.tsx';
import { Boundary } from '../ui/Boundary.tsx';
import { CommandSurfaces } from './CommandSurfaces.tsx';
import { FailedFile } from './FailedFile.tsx';
import { OpenDialog } from './OpenDialog.tsx';
import { ConfirmDialog } from './ConfirmDialog.tsx';
import { Screen } from './Screen.tsx';
import { StudioBanners } from './StudioBanners.tsx';
import { TitleBar } from './TitleBar.tsx';
import { Toasts } from './Toasts.tsx';

restoreView();

export function App() {
  const engine = useStudio((studio) => studio.engine);
  const activeId = useStudio((studio) => studio.activeId);
  const overview = useStudio((studio) => studio.overview);
  const isEngineLost = useStudio((studio) => studio.isEngineLost);
  const source = engine?.sources.find(({ id }) => id === activeId);
  const file = source?.file;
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
        <StudioBanners engine={engine} isAtStart={!overview && !source && !tap} />
        <Slot name="banners" />
        <Boundary
          key={overview ?? [activeId, shownSessionOf(source)].join()}
          explanation={
            !overview && file?.problem ? <FailedFile file={file} problem={file.problem} /> : undefined
          }
        >
          <Screen engine={engine} source={source} tap={tap} overview={overview} />
        </Boundary>
      </div>
      <CommandSurfaces />
      <ConfirmDialog />
      <OpenDialog />
      <Slot name="overlays" />
      <Toasts />
    </SourceContext>
  );
}
