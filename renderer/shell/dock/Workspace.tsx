import 'dockview-react/dist/styles/dockview.css';
import './dock.css';
import { DockviewReact, type DockviewApi, type DockviewTheme } from 'dockview-react';
import { useEffect, useRef, useState } from 'react';
import type { SourceId } from '#shared/api/engine.ts';
import { EmbeddedViewerContext } from '../../state/panel.ts';
import { savePreferences } from '../../state/preferences.ts';
import { infoOf, patchSource, sourceState, useSourceInfo, type WorkspaceName } from '../../state/source.ts';
import { reportProblem } from '../../state/studio.ts';
import { createDock } from './create-dock.ts';
import { defaultLayout } from './default-layout.ts';
import { currentLayout, PANEL_COMPONENT } from './dockview-layout.ts';
import { EmbeddedViewer } from './EmbeddedViewer.tsx';
import { readLayout, toLayoutFile } from './layout.ts';
import { GroupActions, NoPanels, Panel, Tab } from './PanelChrome.tsx';
import { Sidebars } from './sidebars.ts';
import { planFor } from './workspaces.ts';

const SAVE_DELAY_MS = 400;
const COMPONENTS = { [PANEL_COMPONENT]: Panel };
const THEME: DockviewTheme = { name: 'studio', className: 'dock-theme', gap: 4 };

/** Lays a source's panels out and keeps the user's changes. Returns the function that stops it. */
function runWorkspace(id: SourceId, name: WorkspaceName, api: DockviewApi, frame: HTMLElement): () => void {
  const { savedAs, plan } = planFor(name, infoOf(id)?.tap !== undefined);
  const sidebars = new Sidebars(api);
  const store = (layout: Record<string, unknown> | undefined) => {
    const { [savedAs]: replaced, ...others } = sourceState(id).preferences?.layouts ?? {};
    savePreferences(id, { layouts: { ...others, ...(layout && { [savedAs]: layout }) } });
  };
  const layOutAfresh = () => {
    const { world, moment } = sourceState(id);
    const granted = world?.manifest.observation_channels.filter(
      (channel) => moment?.session?.channels.some((grant) => grant.channel === channel.id) ?? true,
    );
    sidebars.restore(defaultLayout(plan, granted ?? []));
  };

  // A saved layout that cannot be read may be a newer studio's, so it is left alone until the user resets it.
  let maySave = true;
  try {
    const saved = sourceState(id).preferences?.layouts?.[savedAs];
    if (saved) sidebars.restore(readLayout(saved));
    else layOutAfresh();
  } catch (error) {
    maySave = false;
    reportProblem(error);
    layOutAfresh();
  }

  // An untouched default is not saved, so that it goes on following the manifest.
  let known = JSON.stringify(currentLayout(api));
  let pending: { timer: number; save: () => void } | undefined;
  const changes = api.onDidLayoutChange(() => {
    if (!maySave || api.hasMaximizedGroup()) return;
    const layout = { root: currentLayout(api), widthPx: api.width };
    if (known === JSON.stringify(layout.root)) return;
    known = JSON.stringify(layout.root);
    clearTimeout(pending?.timer);
    const save = () => {
      pending = undefined;
      store(toLayoutFile(layout));
    };
    pending = { timer: setTimeout(save, SAVE_DELAY_MS), save };
  });
  const resizes = new ResizeObserver(() => {
    const { clientWidth: width, clientHeight: height } = frame;
    if (width === 0 || (width === api.width && height === api.height)) return;
    sidebars.resize(width, height);
    // That is no change of the user's.
    known = JSON.stringify(currentLayout(api));
  });
  resizes.observe(frame);
  const stopFollowing = sidebars.followPanels();

  const reset = () => {
    clearTimeout(pending?.timer);
    pending = undefined;
    layOutAfresh();
    known = JSON.stringify(currentLayout(api));
    maySave = true;
    store(undefined);
  };

  patchSource(id, { dock: createDock(api, sidebars, reset) });
  return () => {
    changes.dispose();
    resizes.disconnect();
    stopFollowing();
    clearTimeout(pending?.timer);
    pending?.save();
    patchSource(id, { dock: undefined, posePick: undefined });
  };
}

const renderViewer = (channel: string) => <EmbeddedViewer channel={channel} />;

export function Workspace({ name }: { name: WorkspaceName }) {
  const { id } = useSourceInfo();
  const [api, setApi] = useState<DockviewApi>();
  const frame = useRef<HTMLDivElement>(null);
  useEffect(
    () => (api && frame.current ? runWorkspace(id, name, api, frame.current) : undefined),
    [id, name, api],
  );
  return (
    <EmbeddedViewerContext value={renderViewer}>
      <div ref={frame} className="dock-frame">
        <DockviewReact
          theme={THEME}
          components={COMPONENTS}
          defaultTabComponent={Tab}
          rightHeaderActionsComponent={GroupActions}
          watermarkComponent={NoPanels}
          disableFloatingGroups
          disableAutoResizing
          onReady={(event) => setApi(event.api)}
        />
      </div>
    </EmbeddedViewerContext>
  );
}
