import type { DockviewApi, IDockviewPanel } from 'dockview-react';
import type { SourceId } from '#shared/api/engine.ts';
import type { SourceSummary } from '../../sdk/panel.ts';
import { panelKind } from '../../sdk/registry.tsx';
import { sourceState } from '../../sdk/source.ts';
import type { PanelSpec } from './layout.ts';

export function summaryOf(id: SourceId): SourceSummary {
  const { world, moment, preferences, selectedAction } = sourceState(id);
  const [manifest, session] = [world?.manifest, moment?.session];
  const granted = session && new Set(session.channels.map(({ channel }) => channel));
  const channels = manifest?.observation_channels.filter((channel) => granted?.has(channel.id) ?? true) ?? [];
  return { manifest, session, channels, preferences, selectedAction };
}

/**
 * The first tabs that a default layout put behind others for being empty. Each comes forward once it no longer is,
 * unless the user has worked in its group by then.
 */
export class EmptyTabs {
  readonly #id: SourceId;
  readonly #api: DockviewApi;
  #waiting: { panel: IDockviewPanel; inFront: IDockviewPanel }[] = [];

  constructor(id: SourceId, api: DockviewApi) {
    [this.#id, this.#api] = [id, api];
  }

  readonly isEmpty = (kind: string): boolean => panelKind(kind)?.isEmpty?.(summaryOf(this.#id)) ?? false;

  /** Call it when a default layout has been applied. */
  note(): void {
    this.#waiting = this.#api.groups.flatMap(({ panels: [panel], activePanel: inFront }) =>
      panel && inFront && panel !== inFront ? { panel, inFront } : [],
    );
  }

  /** Those that still wait. A saved layout has them in front, since it serves other sources too. */
  waiting(): IDockviewPanel[] {
    this.#waiting = this.#waiting.filter(
      ({ panel, inFront }) =>
        this.#api.getPanel(panel.id) === panel &&
        panel.group.activePanel === inFront &&
        !panel.group.api.isActive,
    );
    return this.#waiting.map(({ panel }) => panel);
  }

  showFilled(): void {
    for (const panel of this.waiting())
      if (!this.isEmpty((panel.params as PanelSpec).kind))
        panel.group.model.openPanel(panel, { skipSetGroupActive: true });
  }
}
