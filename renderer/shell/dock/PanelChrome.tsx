// What the dock draws around every panel.
import type {
  IDockviewHeaderActionsProps,
  IDockviewPanelHeaderProps,
  IDockviewPanelProps,
} from 'dockview-react';
import { LayoutDashboard, Maximize2, PackageX, X } from 'lucide-react';
import { useCallback, useState, useSyncExternalStore } from 'react';
import { PanelVisibleContext, type PanelParams } from '../../sdk/panel.ts';
import { useSource } from '../../sdk/source.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Empty } from '../../ui/messages.tsx';
import { Boundary } from '../../ui/Boundary.tsx';
import { panelTitle } from './dockview-layout.ts';
import type { PanelSpec } from './layout.ts';
import { PanelContent } from '../../sdk/views/PanelContent.tsx';
import { panelKind } from '../../sdk/registry.tsx';

const NO_PARAMS: PanelParams = {};

export function Panel({ api, params: spec }: IDockviewPanelProps<PanelSpec>) {
  const subscribe = useCallback(
    (onChange: () => void) => {
      const subscription = api.onDidVisibilityChange(onChange);
      return () => subscription.dispose();
    },
    [api],
  );
  const isVisible = useSyncExternalStore(subscribe, () => api.isVisible);
  // A panel costs nothing, not even its code, until it is first looked at.
  const [hasBeenSeen, setSeen] = useState(isVisible);
  if (isVisible && !hasBeenSeen) setSeen(true);

  const { kind, params = NO_PARAMS } = spec;
  return (
    <div className="panel">
      <PanelVisibleContext value={isVisible}>
        <Boundary>
          {hasBeenSeen && (
            <PanelContent
              kind={kind}
              params={params}
              setParams={(change) => api.updateParameters({ params: { ...params, ...change } })}
            />
          )}
        </Boundary>
      </PanelVisibleContext>
    </div>
  );
}

export function Tab({ api, params: spec }: IDockviewPanelHeaderProps<PanelSpec>) {
  const Icon = panelKind(spec.kind)?.icon ?? PackageX;
  return (
    <span className="dock-tab">
      <Icon />
      <span className="clip">{panelTitle(spec)}</span>
      {/* Not a button, which a tab may not contain; Delete closes the focused tab. */}
      <X
        className="dock-tab-close"
        onPointerDown={(event) => event.preventDefault()}
        onClick={() => api.close()}
      />
    </span>
  );
}

export function GroupActions({ api }: IDockviewHeaderActionsProps) {
  return (
    <span className="dock-actions">
      <IconButton
        icon={Maximize2}
        label="Maximize or restore"
        onClick={() => (api.isMaximized() ? api.exitMaximized() : api.maximize())}
      />
    </span>
  );
}

export function NoPanels() {
  const dock = useSource((state) => state.dock);
  return (
    <Empty
      icon={LayoutDashboard}
      title="No panels are open"
      action={<Button onClick={() => dock?.reset()}>Reset the layout</Button>}
    />
  );
}
