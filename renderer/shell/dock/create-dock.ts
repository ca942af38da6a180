import type { Direction, DockviewApi, IDockviewPanel } from 'dockview-react';
import type { Dock, PanelKind, PanelSource } from '../../sdk/panel.ts';
import { currentLayout, PANEL_COMPONENT, panelTitle } from './dockview-layout.ts';
import { parseLayout, toLayoutFile, type PanelSpec } from './layout.ts';
import { panelKind } from '../../sdk/registry.tsx';
import type { Sidebars } from './sidebars.ts';

const EDGES: Record<PanelKind['home'], Exclude<Direction, 'within'>> = {
  left: 'left',
  stage: 'above',
  side: 'right',
  below: 'below',
  right: 'right',
};

/** Where a source's first panel goes from another source's of the same home, so that both are seen at once. */
const BESIDE: Record<PanelKind['home'], Direction> = {
  left: 'below',
  stage: 'right',
  side: 'below',
  below: 'right',
  right: 'below',
};

/** Where a viewer would be lower than this, it gets a column of its own. */
const LEAST_VIEWER_PX = 220;

const FIRST_FIELD = 'form :is(input, select, button):enabled';
const FOCUS_DELAY_MS = 50;
/** The most of the dock's height that a panel takes when it asks for room. */
const ROOMY_SHARE = 0.55;

const specOf = (panel: IDockviewPanel) => panel.params as PanelSpec;

/** What saves the layout. */
interface LayoutKeeper {
  reset: () => void;
  /** Takes the layout as it now stands for one that the user has not changed. */
  acceptPresent: () => void;
}

export function createDock(
  api: DockviewApi,
  sidebars: Sidebars,
  keeper: LayoutKeeper,
  source?: PanelSource,
): Dock {
  const ownPanels = () => api.panels.filter((panel) => specOf(panel).source?.id === source?.id);
  const show = (panel: IDockviewPanel) => {
    if (api.hasMaximizedGroup() && !panel.api.isMaximized()) api.exitMaximizedGroup();
    panel.api.setActive();
    // A new tab has no width yet when the dock scrolls to it.
    setTimeout(
      () =>
        panel.group.element
          .querySelector('.dv-active-tab')
          ?.scrollIntoView({ block: 'nearest', inline: 'nearest' }),
      FOCUS_DELAY_MS,
    );
    return panel;
  };
  const positionAt = (home: PanelKind['home']) => {
    const isAtHome = (panel: IDockviewPanel) => panelKind(specOf(panel).kind)?.home === home;
    const neighbour = ownPanels().findLast(isAtHome);
    if (neighbour) return { referencePanel: neighbour };
    const other = api.panels.findLast(isAtHome);
    const stage = api.panels.findLast((panel) => panelKind(specOf(panel).kind)?.home === 'stage');
    if (other && stage && home === 'side' && other.group.height < 2 * LEAST_VIEWER_PX)
      return { referencePanel: stage, direction: BESIDE.stage };
    return other ? { referencePanel: other, direction: BESIDE[home] } : { direction: EDGES[home] };
  };
  const add = (panel: PanelSpec) => {
    const spec = source ? { ...panel, source } : panel;
    const position = positionAt(panelKind(spec.kind)?.home ?? 'side');
    return show(
      api.addPanel({
        id: crypto.randomUUID(),
        component: PANEL_COMPONENT,
        title: panelTitle(spec),
        params: spec,
        position,
      }),
    );
  };
  const open: Dock['open'] = (kind, params) => {
    // The 3D view shows every channel of its kinds at once.
    const own = panelKind(kind)?.home === 'side' ? params : undefined;
    const existing = ownPanels().find(
      (panel) => specOf(panel).kind === kind && specOf(panel).params?.channel === own?.channel,
    );
    const { group } = existing ? show(existing) : add({ kind, params: own });
    const heightPx = Math.min(panelKind(kind)?.roomPx ?? 0, Math.round(ROOMY_SHARE * api.height));
    if (group.height < heightPx) group.api.setSize({ height: heightPx });
  };

  return {
    open,
    reveal(kind) {
      open(kind);
      keeper.acceptPresent();
    },
    focus(kind, params) {
      open(kind, params);
      const content = api.activeGroup?.element.querySelector<HTMLElement>('[role="tabpanel"]');
      // The palette hands focus back as it closes, and a form may be about to change.
      setTimeout(
        () => (content?.querySelector<HTMLElement>(FIRST_FIELD) ?? content)?.focus(),
        FOCUS_DELAY_MS,
      );
    },
    add: (kind, params) => void add({ kind, params }),
    update(kind, change) {
      const ofKind = ownPanels().filter((panel) => specOf(panel).kind === kind);
      const panel = ofKind.findLast((each) => each.api.isVisible) ?? ofKind.at(-1) ?? add({ kind });
      const { params = {} } = specOf(show(panel));
      panel.api.updateParameters({ params: { ...params, ...change(params) } });
    },
    of: (other) => createDock(api, sidebars, keeper, other),
    toggleMaximized: () =>
      api.hasMaximizedGroup() ? api.exitMaximizedGroup() : api.activePanel?.api.maximize(),
    reset: keeper.reset,
    exportLayout: () =>
      `${JSON.stringify(toLayoutFile({ root: currentLayout(api), widthPx: api.width }), null, 2)}\n`,
    importLayout: (text) => sidebars.restore(parseLayout(text)),
  };
}
