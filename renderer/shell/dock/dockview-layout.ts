// Translates between our layouts and the docking library's.
import { Orientation, type DockviewApi, type SerializedDockview } from 'dockview-react';
import type { LayoutNode, PanelSpec } from './layout.ts';
import { panelKind } from '../../sdk/registry.tsx';

export type GridNode = SerializedDockview['grid']['root'];

export const PANEL_COMPONENT = 'panel';

export const panelName = ({ kind, params }: PanelSpec) => params?.channel ?? panelKind(kind)?.title ?? kind;

export const panelTitle = (spec: PanelSpec) =>
  spec.source ? `${panelName(spec)} of ${spec.source.name}` : panelName(spec);

/** With `keepsPanels`, a panel that is in both layouts keeps its state and the focus. */
export function applyLayout(api: DockviewApi, root: LayoutNode, { keepsPanels = false } = {}): void {
  const kept = new Map(keepsPanels ? api.panels.map(({ id, params }) => [JSON.stringify(params), id]) : []);
  const focused = document.activeElement;
  const panels: SerializedDockview['panels'] = {};
  const toGrid = (node: LayoutNode, size: number, across: number): GridNode => {
    if ('children' in node) {
      const total = node.children.reduce((sum, { share }) => sum + share, 0);
      return {
        type: 'branch',
        size,
        data: node.children.map((child) => toGrid(child, (across * child.share) / total, size)),
      };
    }
    const views = node.tabs.map((spec) => {
      const id = kept.get(JSON.stringify(spec)) ?? crypto.randomUUID();
      panels[id] = { id, contentComponent: PANEL_COMPONENT, title: panelTitle(spec), params: { ...spec } };
      return id;
    });
    return { type: 'leaf', size, data: { id: crypto.randomUUID(), views, activeView: views[node.active] } };
  };
  const { width, height } = api;
  const grid = toGrid('children' in root ? root : { share: 1, children: [root] }, height, width);
  api.fromJSON(
    { grid: { root: grid, width, height, orientation: Orientation.HORIZONTAL }, panels },
    { reuseExistingPanels: keepsPanels },
  );
  if (keepsPanels && focused instanceof HTMLElement) focused.focus({ preventScroll: true });
}

/** The panels of `inFront` count as being so. */
export function currentLayout(api: DockviewApi, inFront: { id: string }[] = []): LayoutNode {
  const { grid, panels } = api.toJSON();
  const fromGrid = ({ data }: GridNode, share: number): LayoutNode => {
    if (!Array.isArray(data)) {
      const front = inFront.find(({ id }) => data.views.includes(id))?.id ?? data.activeView;
      return {
        share,
        tabs: data.views.map((id) => panels[id]?.params as PanelSpec),
        active: Math.max(0, data.views.indexOf(front ?? '')),
      };
    }
    const total = data.reduce((sum, { size = 0 }) => sum + size, 0) || 1;
    return {
      share,
      children: data.map((child) =>
        fromGrid(child, Math.max(1, Math.round((1000 * (child.size ?? 0)) / total))),
      ),
    };
  };
  const root = fromGrid(grid.root, 1);
  return grid.orientation === Orientation.HORIZONTAL ? root : { share: 1, children: [root] };
}
