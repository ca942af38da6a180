import type { DockviewApi, DockviewGroupPanel, IDockviewPanel } from 'dockview-react';
import { applyLayout } from './dockview-layout.ts';
import type { Layout, PanelSpec } from './layout.ts';
import { panelKind } from './panel-registry.ts';

/** Below this, the sidebars give way. */
const LEAST_STAGE_PX = 344;

/** Sidebars that have given way. One that the user has dragged since has another width than it was given. */
const squeezed = new WeakMap<DockviewGroupPanel, { wantedPx: number; givenPx: number }>();

const belongsAside = ({ params }: IDockviewPanel) =>
  ['left', 'right'].includes(panelKind((params as PanelSpec).kind)?.home ?? '');

function sidebarsOf(api: DockviewApi) {
  return api.groups
    .filter(
      ({ height, width, panels }) =>
        height >= api.height && width < api.width / 2 && panels.every(belongsAside),
    )
    .map((group) => {
      const known = squeezed.get(group);
      return { group, wantedPx: known?.givenPx === group.width ? known.wantedPx : group.width };
    })
    .sort((a, b) => a.group.element.getBoundingClientRect().x - b.group.element.getBoundingClientRect().x);
}

/** Resizes the dock. What a wider window gains goes to the viewers, and the sidebars keep their widths. */
export function resizeKeepingSidebars(api: DockviewApi, width: number, height: number): void {
  // While one group is maximized, the others have no size to keep.
  const maximized = api.groups.find((group) => group.api.isMaximized());
  if (maximized) api.exitMaximizedGroup();

  const sidebars = sidebarsOf(api);
  api.layout(width, height);
  const allPx = sidebars.reduce((sum, { wantedPx }) => sum + wantedPx, 0);
  const scale = Math.min(1, Math.max(width / 2, width - LEAST_STAGE_PX) / allPx);
  for (const { group, wantedPx } of sidebars) {
    const widthPx = Math.round(scale * wantedPx);
    group.api.setSize({ width: widthPx });
    // The size that is set includes a share of the gaps, and the one that is read does not.
    group.api.setSize({ width: 2 * widthPx - group.width });
  }
  for (const { group, wantedPx } of sidebars) squeezed.set(group, { wantedPx, givenPx: group.width });

  maximized?.api.maximize();
}

/** Lays it out as it was saved, and then as if that window had been resized to this one. */
export function restoreLayout(api: DockviewApi, { root, widthPx }: Layout): void {
  const { width, height } = api;
  api.layout(widthPx ?? width, height);
  applyLayout(api, root);
  if (api.width !== width) resizeKeepingSidebars(api, width, height);
}
