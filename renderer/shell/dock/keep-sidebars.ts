import type { DockviewApi } from 'dockview-react';
import type { PanelSpec } from './layout.ts';
import { panelKind } from './panel-registry.ts';

/** Below this, the sidebars give way like everything else. */
const LEAST_STAGE_PX = 480;

/** Resizes the dock. What a wider window gains goes to the viewers, and the sidebars keep their widths. */
export function resizeKeepingSidebars(api: DockviewApi, width: number, height: number): void {
  const sidebars = ['left', 'right'].flatMap((home) =>
    api.groups
      .filter((group) => group.height >= api.height && group.width < api.width / 2)
      .filter(({ panels }) =>
        panels.every(({ params }) => panelKind((params as PanelSpec).kind)?.home === home),
      )
      .map((group) => ({ group, widthPx: group.width })),
  );
  api.layout(width, height);
  const stagePx = sidebars.reduce((rest, { widthPx }) => rest - widthPx, width);
  if (stagePx < LEAST_STAGE_PX || api.hasMaximizedGroup()) return;
  for (const { group, widthPx } of sidebars) {
    group.api.setSize({ width: widthPx });
    // The size that is set includes a share of the gaps, and the one that is read does not.
    group.api.setSize({ width: 2 * widthPx - group.width });
  }
}
