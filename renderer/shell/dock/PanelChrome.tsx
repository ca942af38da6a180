// What the dock draws around every panel.
import type {
  IDockviewHeaderActionsProps,
  IDockviewPanelHeaderProps,
  IDockviewPanelProps,
} from 'dockview-react';
import { LayoutDashboard, Maximize2, PackageX, X } from 'lucide-react';
import { useCallback, useState, useSyncExternalStore, type DragEvent } from 'react';
import { PanelVisibleContext, SIGNAL_DRAG_TYPE, type PanelParams } from '../../sdk/panel.ts';
import { useSource } from '../../sdk/source.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Empty } from '../../ui/messages.tsx';
import { Boundary } from '../../ui/Boundary.tsx';
import { CompanionPanel } from '../companions/CompanionPanel.tsx';
import { panelName, panelTitle } from './dockview-layout.ts';
import type { PanelSpec } from './layout.ts';
import { PanelContent } from '../../sdk/views/PanelContent.tsx';
import { panelKind } from '../../sdk/registry.tsx';

const NO_PARAMS: PanelParams = {};

/** Whose panel the drag under way began in. */
let draggedFrom: string | undefined;

/** A signal names only its channel, so another source's plot would take it for one of its own. */
function keepingSignalsIn(sourceId: string | undefined) {
  const refuseOthers = (event: DragEvent) => {
    if (draggedFrom !== sourceId && event.dataTransfer.types.includes(SIGNAL_DRAG_TYPE))
      event.stopPropagation();
  };
  return {
    onDragStartCapture: () => void (draggedFrom = sourceId),
    onDragOverCapture: refuseOthers,
    onDropCapture: refuseOthers,
  };
}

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

  const { kind, params = NO_PARAMS, source } = spec;
  const content = hasBeenSeen && (
    <PanelContent
      kind={kind}
      params={params}
      setParams={(change) => api.updateParameters({ params: { ...params, ...change } })}
    />
  );
  return (
    <div className="panel" {...keepingSignalsIn(source?.id)}>
      <PanelVisibleContext value={isVisible}>
        <Boundary>{source ? <CompanionPanel source={source}>{content}</CompanionPanel> : content}</Boundary>
      </PanelVisibleContext>
    </div>
  );
}

export function Tab({ api, params: spec }: IDockviewPanelHeaderProps<PanelSpec>) {
  const Icon = panelKind(spec.kind)?.icon ?? PackageX;
  return (
    <span className="dock-tab" title={spec.source && panelTitle(spec)}>
      <Icon />
      <span className="clip">{panelName(spec)}</span>
      {spec.source && <span className="clip dock-tab-source">{spec.source.name}</span>}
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
