import { Orientation, type DockviewApi, type DockviewGroupPanel } from 'dockview-react';
import { applyLayout, type GridNode } from './dockview-layout.ts';
import type { Layout, PanelSpec } from './layout.ts';
import { panelKind } from '../../sdk/registry.tsx';

const SIDES = ['left', 'right'] as const;
type Side = (typeof SIDES)[number];

export const SIDEBAR_PX = { left: 256, right: 344 };
/** Below this, the sidebars give way. */
const LEAST_STAGE_PX = 440;

const groupIdsIn = ({ data }: GridNode): string[] =>
  Array.isArray(data) ? data.flatMap(groupIdsIn) : [data.id];

/** A column with a panel that belongs at a side, and none that belongs on the stage. */
function isSidebar(column: DockviewGroupPanel[]): boolean {
  const homes = column.flatMap(({ panels }) =>
    panels.map(({ params }) => panelKind((params as PanelSpec).kind)?.home),
  );
  return SIDES.some((side) => homes.includes(side)) && !homes.includes('stage');
}

/**
 * The docking library shares every gain and loss of room among all columns. Here the viewers get it, and the outer
 * columns keep their widths as the window is resized and as panels come, go and move.
 */
export class Sidebars {
  readonly #api: DockviewApi;
  readonly #wantedPx = { ...SIDEBAR_PX };
  /** A sidebar with another width than it was given has been dragged since. */
  #givenPx: Partial<Record<Side, number>> = {};

  constructor(api: DockviewApi) {
    this.#api = api;
  }

  /** Returns the function that stops it. */
  followPanels(): () => void {
    const onRearranging = (then: () => void) => (event: { kind: string }) => {
      if (['add', 'remove', 'move'].includes(event.kind) && !this.#api.hasMaximizedGroup()) then();
    };
    const listeners = [
      this.#api.onWillMutateLayout(onRearranging(() => this.#measure())),
      this.#api.onDidMutateLayout(onRearranging(() => this.#impose())),
    ];
    return () => listeners.forEach((listener) => listener.dispose());
  }

  resize(width: number, height: number): void {
    // While one group is maximized, the others have no size to keep.
    const maximized = this.#api.groups.find((group) => group.api.isMaximized());
    if (maximized) this.#api.exitMaximizedGroup();
    this.#measure();
    this.#api.layout(width, height);
    this.#impose();
    maximized?.api.maximize();
  }

  /** Lays it out as it was saved, and then as if that window had been resized to this one. */
  restore({ root, widthPx }: Layout, options?: { keepsPanels: boolean }): void {
    const { width, height } = this.#api;
    this.#api.layout(widthPx ?? width, height);
    applyLayout(this.#api, root, options);
    this.#givenPx = {};
    this.resize(width, height);
  }

  /** Each as the group that spans it. */
  get #present(): { side: Side; group: DockviewGroupPanel }[] {
    const { root, orientation } = this.#api.toJSON().grid;
    if (orientation !== Orientation.HORIZONTAL || !Array.isArray(root.data)) return [];
    const columns = root.data.map((node) => {
      const ids = groupIdsIn(node);
      return this.#api.groups.filter(({ id }) => ids.includes(id)).sort((a, b) => b.width - a.width);
    });
    if (columns.every(isSidebar)) return [];
    return SIDES.flatMap((side) => {
      const column = columns.at(side === 'left' ? 0 : -1) ?? [];
      return column[0] && isSidebar(column) ? [{ side, group: column[0] }] : [];
    });
  }

  #measure(): void {
    for (const { side, group } of this.#present)
      if (group.width !== this.#givenPx[side]) this.#wantedPx[side] = group.width;
  }

  #impose(): void {
    const [{ width }, present] = [this.#api, this.#present];
    const allPx = present.reduce((sum, { side }) => sum + this.#wantedPx[side], 0);
    const scale = Math.min(1, Math.max(width / 2, width - LEAST_STAGE_PX) / allPx);
    for (const { side, group } of present) {
      const widthPx = Math.round(scale * this.#wantedPx[side]);
      group.api.setSize({ width: widthPx });
      // The size that is set includes a share of the gaps, and the one that is read does not.
      group.api.setSize({ width: 2 * widthPx - group.width });
    }
    this.#givenPx = Object.fromEntries(present.map(({ side, group }) => [side, group.width]));
  }
}
