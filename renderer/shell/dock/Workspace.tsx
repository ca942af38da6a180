import 'dockview-react/dist/styles/dockview.css';
import './dock.css';
import { DockviewReact, type DockviewApi, type DockviewTheme } from 'dockview-react';
import { useEffect, useRef, useState } from 'react';
import { useSourceInfo, type WorkspaceName } from '../../sdk/source.ts';
import { PANEL_COMPONENT } from './dockview-layout.ts';
import { GroupActions, NoPanels, Panel, Tab } from './PanelChrome.tsx';
import { runWorkspace } from './run-workspace.ts';
import { isObserved } from './workspaces.ts';

const COMPONENTS = { [PANEL_COMPONENT]: Panel };
const THEME: DockviewTheme = { name: 'studio', className: 'dock-theme', gap: 4 };

export function Workspace({ name }: { name: WorkspaceName }) {
  const source = useSourceInfo();
  const { id } = source;
  const isForObserver = isObserved(name, source);
  const [api, setApi] = useState<DockviewApi>();
  const frame = useRef<HTMLDivElement>(null);
  useEffect(
    () => (api && frame.current ? runWorkspace(id, name, api, frame.current) : undefined),
    [id, name, api, isForObserver],
  );
  return (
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
  );
}
